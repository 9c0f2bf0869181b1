//! Inverse kinematics.

use blendlane::pose::{Aim, AimIk, Matrix, PoseMut, Reach, TwoBoneIk};

use crate::skeleton::Skeleton;

plain_arguments!(Vector);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vector {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Vector {
    pub(crate) fn get(self) -> [f32; 3] {
        [self.x, self.y, self.z]
    }
}

#[repr(C)]
pub struct Tilt {
    pub up: Vector,
    pub normal: Vector,
}

exports!(
    fn two_bone_ik_create(
        skeleton: &Skeleton,
        top: usize,
        middle: usize,
        end: usize,
        softening: f32,
        bend_toward: Option<&Vector>,
    ) -> Box<TwoBoneIk> {
        let mut ik =
            TwoBoneIk::new(&skeleton.own, [top, middle, end])?.with_softening(softening)?;
        if let Some(direction) = bend_toward {
            ik = ik.with_bend_toward(direction.get())?;
        }
        Ok(ik.into())
    }

    fn two_bone_ik_apply(
        ik: &TwoBoneIk,
        target: Vector,
        weight: f32,
        pole: Option<&Vector>,
        tilt: Option<&Tilt>,
        pose @ &joint_count: PoseMut,
        matrices @ joint_count: &mut [Matrix],
    ) {
        let reach = Reach::to(target.get()).with_weight(weight);
        let reach = pole.map_or(reach, |pole| reach.with_pole(pole.get()));
        let reach = tilt.map_or(reach, |tilt| reach.with_tilt(tilt.up.get(), tilt.normal.get()));
        Ok(ik.apply(reach, pose, matrices)?)
    }

    fn aim_ik_create(
        skeleton: &Skeleton,
        joints @ joint_count: &[usize],
        forward: Vector,
        up: Vector,
    ) -> Box<AimIk> {
        Ok(AimIk::new(&skeleton.own, joints, forward.get(), up.get())?.into())
    }

    fn aim_ik_apply(
        ik: &AimIk,
        target: Vector,
        weight: f32,
        up: Option<&Vector>,
        pose @ &joint_count: PoseMut,
        matrices @ joint_count: &mut [Matrix],
    ) {
        let aim = Aim::at(target.get()).with_weight(weight);
        Ok(ik.apply(up.map_or(aim, |up| aim.with_up(up.get())), pose, matrices)?)
    }
);
