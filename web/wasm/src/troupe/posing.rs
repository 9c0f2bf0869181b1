//! What the script reads of players. Each export answers the address of its result.

use blendlane::pose::{Matrix, Pose, PoseRef, RootStep, Transform};

use super::{Member, Troupe};
use crate::calls::{Outcome, Slot, address, answer, grow};
use crate::palette::{IDENTITY, Palette, matrix_of, product};

/// So many instances' model matrices stay in the first-level cache until they are skinned.
const AT_ONCE: usize = 8;

impl Troupe {
    fn joint_count(&self) -> usize {
        self.stage.rig().skeleton().len()
    }

    /// One player's model matrices. It is posed only now, so one that is never drawn never is.
    fn model(&mut self, at: usize) -> Outcome<&[Matrix]> {
        let joints = self.joint_count();
        grow(&mut self.models, self.players.len() * joints, IDENTITY)?;
        let model = &mut self.models[at * joints..][..joints];
        if !self.members[at].is_posed {
            self.stage.model_matrices(&self.players[at..=at], model, joints)?;
            self.members[at].is_posed = true;
        }
        Ok(model)
    }
}

impl Member {
    fn placement(&self) -> Matrix {
        self.travel.map_or(self.origin, |travel| product(&self.origin, &matrix_of(travel)))
    }
}

fn one_matrix(slot: &Slot) -> Outcome<Matrix> {
    Ok(*slot.items().first().ok_or("there is no matrix")?)
}

#[unsafe(no_mangle)]
extern "C" fn player_model_matrices(troupe: &mut Troupe, at: usize) -> usize {
    answer(|_| Ok(address(troupe.model(at)?)))
}

/// The palette's matrices in the world. Slot 0 has the matrix from model space to there.
#[unsafe(no_mangle)]
extern "C" fn player_skin(troupe: &mut Troupe, at: usize, palette: &Palette) -> usize {
    answer(|[to_world, out, ..]| {
        let (to_world, out) = (one_matrix(to_world)?, out.room(palette.len())?);
        palette.skin(troupe.model(at)?, out);
        out.iter_mut().for_each(|matrix| *matrix = product(&to_world, matrix));
        Ok(address(out))
    })
}

/// Each joint's translation, rotation and scale.
#[unsafe(no_mangle)]
extern "C" fn player_local_pose(troupe: &mut Troupe, at: usize) -> usize {
    answer(|[floats, out, ..]| {
        let joints = troupe.joint_count();
        let floats = floats.room(Pose::float_count(joints))?;
        troupe.stage.local_poses(&troupe.players[at..=at], floats, floats.len())?;
        let out = out.room::<Transform>(joints)?;
        let pose = PoseRef::from_floats(floats, joints)?;
        out.iter_mut().zip(pose.iter()).for_each(|(out, joint)| *out = joint);
        Ok(address(out))
    })
}

/// The translation and the turn since this was last asked.
#[unsafe(no_mangle)]
extern "C" fn player_take_travel(troupe: &mut Troupe, at: usize) -> usize {
    answer(|[out, ..]| {
        let travel = troupe.members[at].travel.take().unwrap_or(RootStep::none(troupe.up()));
        let [x, y, z] = travel.translation();
        out.reply(&[x, y, z, travel.turn()])
    })
}

#[unsafe(no_mangle)]
extern "C" fn player_placement(troupe: &Troupe, at: usize) -> usize {
    answer(|[out, ..]| out.reply(&troupe.members[at].placement()))
}

/// Slot 0 has the matrix.
#[unsafe(no_mangle)]
extern "C" fn player_place(troupe: &mut Troupe, at: usize) -> usize {
    answer(|[matrix, ..]| {
        let (member, origin) = (&mut troupe.members[at], one_matrix(matrix)?);
        if !origin.as_flattened().iter().all(|number| number.is_finite()) {
            return Err("the matrix must be a Matrix4 whose numbers are all finite".into());
        }
        (member.origin, member.travel) = (origin, None);
        Ok(0)
    })
}

/// Every player's curves, end to end. They are in slot 3, which no call of `player_` touches.
#[unsafe(no_mangle)]
extern "C" fn troupe_curves(troupe: &mut Troupe) -> usize {
    answer(|[.., out]| {
        let count = troupe.stage.rig().skeleton().curve_names().len();
        let out = out.room(count * troupe.players.len())?;
        troupe.stage.curves(&troupe.players, out, count)?;
        Ok(address(out))
    })
}

/// For each player, its placement and then the palette's matrices. There are at least `least` in all,
/// and they stay where they are until the next call.
#[unsafe(no_mangle)]
extern "C" fn troupe_texture(troupe: &mut Troupe, palette: &Palette, least: usize) -> usize {
    answer(|_| {
        let (joints, stride) = (troupe.joint_count(), 1 + palette.len());
        let Troupe { stage, players, members, models, texture, .. } = troupe;
        grow(texture, least.max(players.len().saturating_mul(stride)), IDENTITY)?;
        grow(models, AT_ONCE * joints, IDENTITY)?;
        let mut rows = texture.chunks_exact_mut(stride).zip(members);
        for players in players.chunks(AT_ONCE) {
            stage.model_matrices(players, models, joints)?;
            for (model, (row, member)) in models.chunks(joints).take(players.len()).zip(&mut rows) {
                row[0] = member.placement();
                palette.skin(model, &mut row[1..]);
            }
        }
        Ok(address(texture))
    })
}
