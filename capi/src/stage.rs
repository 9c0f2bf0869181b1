//! Stepping, posing and saving players.

use std::slice;
use std::sync::Arc;

use blendlane::Error;
use blendlane::player::{self, Phase};
use blendlane::pose::{Matrix, Settings};

use crate::args::{Label, List};
use crate::enums::{Backend, Enum};
use crate::export::{Values, ValuesMut};
use crate::list_buffer::FEW;
use crate::player::Player;
use crate::pose::{BLOCK_FLOATS, PoseBlock};
use crate::rig::{Handles, Rig, Slot};
use crate::root_step::RootStep;
use crate::status::Outcome;

pub struct Stage {
    own: player::Stage,
    handles: Arc<Handles>,
    /// What the last step lent.
    events: Vec<Event>,
}

#[repr(C)]
pub struct Event {
    pub hash: u64,
    pub slot: Slot,
    pub phase: Enum<Phase>,
}

#[repr(C)]
pub struct Step {
    pub root: RootStep,
    pub events: *const Event,
    pub event_count: usize,
    pub is_fading: bool,
}

type Players<'call> = List<'call, *const Player>;

impl<'call> Players<'call> {
    #[inline(always)]
    fn read(self) -> Outcome<&'call [&'call Player]> {
        for (index, &player) in self.items.iter().enumerate() {
            self.args.read(Label::Element(self.name, index, ""), player, 1)?;
        }
        // SAFETY: the loop borrowed each pointer as a reference, which has a pointer's layout.
        Ok(unsafe { slice::from_raw_parts(self.items.as_ptr().cast(), self.items.len()) })
    }
}

exports!(
    fn stage_create(rig: &mut Rig, backend: Backend) -> Box<Stage> {
        // It is tried first, so that a refusal leaves the rig open.
        let backend = Settings::new().with_backend(backend.get())?.backend();
        let mut own = rig.stage();
        own.set_backend(backend)?;
        Ok(Stage { own, handles: rig.handles.clone(), events: Vec::with_capacity(FEW) }.into())
    }

    fn stage_spawn(stage: &Stage) -> Box<Player> {
        Ok(Player { own: stage.own.spawn(), handles: stage.handles.clone() }.into())
    }

    fn stage_step(stage: &mut Stage, player: &mut Player, seconds: f64) -> Step {
        let (step, events) = (stage.own.step(&mut player.own, seconds)?, &mut stage.events);
        events.clear();
        events.extend(step.events().iter().map(|fired| Event {
            hash: fired.hash(),
            slot: stage.handles.of_slot(fired.slot()),
            phase: Enum::of(fired.phase()),
        }));
        let (root, is_fading) = (step.root().into(), player.own.is_fading());
        Ok(Step { root, events: events.as_ptr(), event_count: events.len(), is_fading })
    }

    fn stage_model_matrices(
        stage: &mut Stage,
        players @ player_count: Players,
        out @ count: &mut [Matrix],
        stride: usize,
    ) {
        Ok(stage.own.model_matrices(players.read()?, out, stride)?)
    }

    fn stage_skinning_matrices(
        stage: &mut Stage,
        players @ player_count: Players,
        out @ count: &mut [Matrix],
        stride: usize,
    ) {
        Ok(stage.own.skinning_matrices(players.read()?, out, stride)?)
    }

    fn stage_local_poses(
        stage: &mut Stage,
        players @ player_count: Players,
        out @ count: &mut [PoseBlock],
        stride: usize,
    ) {
        let stride = stride.saturating_mul(BLOCK_FLOATS);
        let mut posed = stage.own.local_poses(players.read()?, out.as_flattened_mut(), stride);
        // C counts blocks, where Rust counts floats.
        if let Err(Error::TooShort { least, actual, .. }) = &mut posed {
            (*least, *actual) = (*least / BLOCK_FLOATS, *actual / BLOCK_FLOATS);
        }
        Ok(posed?)
    }

    fn stage_curves(
        stage: &mut Stage,
        players @ player_count: Players,
        out @ count: &mut [f32],
        stride: usize,
    ) {
        Ok(stage.own.curves(players.read()?, out, stride)?)
    }

    fn stage_skin(stage: &Stage, model @ joint_count: &[Matrix], out @ count: &mut [Matrix]) {
        Ok(stage.own.skin(model, out)?)
    }

    fn stage_save(stage: &Stage, player: &Player, bytes @ capacity: ValuesMut) -> usize {
        bytes.save(&stage.own.save(&player.own)?)
    }

    fn stage_restore(stage: &Stage, bytes @ byte_count: Values) -> Box<Player> {
        Ok(Player { own: stage.own.restore(bytes.get()?)?, handles: stage.handles.clone() }.into())
    }
);
