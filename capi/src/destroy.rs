//! Freeing each type of object.

use std::any::type_name;

use blendlane::pose::{AimIk, Mirror, TwoBoneIk};

use crate::export::{Signature, run};

macro_rules! destroyers {
    ($($function:ident($name:ident: $type:ty);)+) => {
        $(
            #[unsafe(export_name = concat!("blendlane_", stringify!($function)))]
            pub unsafe extern "C" fn $function($name: *mut $type) {
                if !$name.is_null() && $name.is_aligned() {
                    // SAFETY: the caller gives up a live object, and only a `Box` makes one.
                    let object: Box<dyn Send> = unsafe { Box::from_raw($name) };
                    run(|| Ok(object).map(drop));
                }
            }
        )+

        /// What the header must declare.
        pub fn signatures() -> Vec<Signature> {
            vec![$((stringify!($function), vec![(stringify!($name), type_name::<*mut $type>())])),+]
        }
    };
}

destroyers! {
    accumulator_destroy(accumulator: crate::accumulator::Accumulator);
    aim_ik_destroy(ik: AimIk);
    animator_destroy(animator: crate::animator::Animator);
    blender_destroy(blender: crate::blender::Blender);
    csv_writer_destroy(writer: crate::csv::CsvWriter);
    mirror_destroy(mirror: Mirror);
    pack_destroy(pack: crate::pack::Pack);
    plan_destroy(plan: crate::plan::Plan);
    player_destroy(player: crate::player::Player);
    rig_destroy(rig: crate::rig::Rig);
    scratch_destroy(scratch: crate::plan::Scratch);
    skeleton_destroy(skeleton: crate::skeleton::Skeleton);
    stage_destroy(stage: crate::stage::Stage);
    sync_group_destroy(group: crate::sync::SyncGroup);
    two_bone_ik_destroy(ik: TwoBoneIk);
}
