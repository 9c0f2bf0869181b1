//! Posing players.

use alloc::vec::Vec;
use core::borrow::Borrow;
use core::mem;

use blendlane_kernels::pose as kernels;

use super::commands::{Player, TRAVEL};
use super::rig::Rig;
use super::slot::SlotState;
use super::stage::{Stage, Work};
use crate::error::check_length;
use crate::pose::{Animator, Layer, Matrix, Pose, PoseMut, PoseRef, Transform, math};
use crate::{Error, Mode};

/// Each call writes one player's result every `stride` items of `out`, and leaves what lies between
/// them alone. It changes no player, and allocates nothing.
///
/// # Errors
/// A player of another rig, a stride that is less than one result, or an `out` that ends before the
/// last result does. Nothing is written then.
impl Stage {
    /// Each player's joints in model space.
    pub fn model_matrices(
        &mut self,
        players: &[impl Borrow<Player>],
        out: &mut [Matrix],
        stride: usize,
    ) -> Result<(), Error> {
        let joints = self.rig.skeleton().len();
        self.each(players, out, [joints, stride], |work, rig, player, layers, out| {
            let (own, later) = out.split_at_mut(joints);
            work.place(rig, player, layers, own, later.get(stride - joints..).unwrap_or_default())
        })
    }

    /// Each player's [skinning matrices and sockets](Rig::skinning_len).
    pub fn skinning_matrices(
        &mut self,
        players: &[impl Borrow<Player>],
        out: &mut [Matrix],
        stride: usize,
    ) -> Result<(), Error> {
        let size = self.rig.skinning_len();
        self.each(players, out, [size, stride], |work, rig, player, layers, out| {
            let mut model = mem::take(&mut work.matrices);
            let placed = work.place(rig, player, layers, &mut model, &[]);
            work.skin(rig, &model, out);
            work.matrices = model;
            placed
        })
    }

    /// One player's skinning matrices and sockets, from model matrices that IK or a ragdoll has
    /// changed. Both slices must be of exactly their size.
    pub fn skin(&self, model: &[Matrix], out: &mut [Matrix]) -> Result<(), Error> {
        check_length("model", self.rig.skeleton().len(), model.len())?;
        check_length("out", self.rig.skinning_len(), out.len())?;
        self.work.skin(&self.rig, model, out);
        Ok(())
    }

    /// Each player's pose in local space, as the [floats](Pose::as_floats_mut) of a pose. Use it for
    /// IK or a ragdoll.
    pub fn local_poses(
        &mut self,
        players: &[impl Borrow<Player>],
        out: &mut [f32],
        stride: usize,
    ) -> Result<(), Error> {
        let joints = self.rig.skeleton().len();
        let size = Pose::float_count(joints);
        self.each(players, out, [size, stride], |work, rig, player, layers, out| {
            let mut out = PoseMut::from_floats(&mut out[..size], joints)?;
            work.poser.pose(rig, &player.slots, layers, (&mut out).into())?;
            player.poses.add_to(work.poser.animator.settings.cpu, out, &mut work.poser.spare)
        })
    }

    /// Each player's values of the skeleton's [curves](crate::pose::Skeleton::curve_names).
    pub fn curves(
        &mut self,
        players: &[impl Borrow<Player>],
        out: &mut [f32],
        stride: usize,
    ) -> Result<(), Error> {
        let count = self.rig.skeleton().curve_names().len();
        self.each(players, out, [count, stride], |work, _, player, layers, out| {
            work.poser.animator.curves(layers, &mut out[..count])?;
            player.numbers.add_to(TRAVEL, &mut out[..count]);
            Ok(())
        })
    }

    /// Calls `write` with each player, its layers, and `out` from its result on.
    fn each<T>(
        &mut self,
        players: &[impl Borrow<Player>],
        out: &mut [T],
        [size, stride]: [usize; 2],
        mut write: impl for<'a> FnMut(
            &mut Work,
            &'a Rig,
            &Player,
            &mut Vec<Layer<'a>>,
            &mut [T],
        ) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (rig, work) = (&*self.rig, &mut self.work);
        let check = |argument, least, actual| match actual < least {
            true => Err(Error::TooShort { argument, least, actual }),
            false => Ok(()),
        };
        check("stride", size, stride)?;
        let Some(last) = players.len().checked_sub(1) else { return Ok(()) };
        check("out", last.saturating_mul(stride).saturating_add(size), out.len())?;
        if let Some(at) = players.iter().position(|player| player.borrow().owner != rig.owner) {
            return Err(Error::ForeignHandle { argument: "players", position: Some(at) });
        }
        let [mut layers, mut next] = mem::take(&mut work.layers).map(reused);
        gather_layers(rig, &players[0].borrow().slots, &mut next);
        for (at, player) in players.iter().enumerate() {
            mem::swap(&mut layers, &mut next);
            // A player's state is two pointers deep, and each step down is fetched a turn earlier.
            let ahead =
                |turns: usize| players.get(at + turns).map_or(&[][..], |own| &own.borrow().slots);
            kernels::prefetch_all(ahead(3));
            ahead(2).iter().for_each(|state| kernels::prefetch_all(&state.parts));
            if let Some(later) = players.get(at + 1) {
                gather_layers(rig, &later.borrow().slots, &mut next);
                kernels::prefetch_frames(&next);
            }
            write(work, rig, player.borrow(), &mut layers, &mut out[at * stride..])?;
        }
        work.layers = [layers, next].map(reused);
        Ok(())
    }
}

impl Work {
    #[inline]
    fn skin(&self, rig: &Rig, model: &[Matrix], out: &mut [Matrix]) {
        let (joints, inverse_binds) = &rig.palette;
        out.iter_mut().zip(joints).for_each(|(out, &joint)| *out = model[joint]);
        kernels::multiply_each(self.poser.animator.settings.cpu, out, inverse_binds);
    }

    /// One player's model matrices. `upcoming` starts with the next output, to prefetch.
    #[inline]
    fn place<'a>(
        &mut self,
        rig: &'a Rig,
        player: &Player,
        layers: &mut Vec<Layer<'a>>,
        out: &mut [Matrix],
        upcoming: &[Matrix],
    ) -> Result<(), Error> {
        if !player.poses.is_running() && steadied(rig, &player.slots).next().is_none() {
            return self.poser.animator.place(layers, None, out, upcoming);
        }
        let (cpu, pose) = (self.poser.animator.settings.cpu, &mut self.poses[0]);
        self.poser.pose(rig, &player.slots, layers, pose.into())?;
        player.poses.add_to(cpu, pose.into(), &mut self.poser.spare)?;
        rig.skeleton().hierarchy.model_matrices(cpu, PoseRef::from(pose).0, out, upcoming)
    }
}

/// What it takes to turn slots into a local pose.
#[derive(Clone)]
pub(super) struct Poser {
    pub animator: Animator,
    pub spare: Pose,
}

impl Poser {
    /// The pose of the slots, whose `layers` are then overwritten.
    pub fn pose<'a>(
        &mut self,
        rig: &'a Rig,
        slots: &[SlotState],
        layers: &mut Vec<Layer<'a>>,
        mut out: PoseMut,
    ) -> Result<(), Error> {
        let parents = rig.skeleton().parents();
        let above = |pose: PoseRef, top: usize| {
            let ancestors = core::iter::successors(parents[top], |&joint| parents[joint]);
            let local = |joint| math::wide(pose.at(joint).rotation);
            ancestors.map(local).fold(math::IDENTITY, |below, own| math::product(own, below))
        };
        self.animator.local_pose(layers, &mut out)?;
        for (index, top) in steadied(rig, slots) {
            // The slot's own clips, over the joints below it wherever they leave any alone.
            gather_layers(rig, &slots[..index], layers);
            layers.extend(slots[index].layers(rig, Mode::Override));
            self.animator.local_pose(layers, &mut self.spare)?;
            let (own, actual) = (PoseRef::from(&out).at(top), above((&out).into(), top));
            let undo = math::product(math::conjugate(actual), above((&self.spare).into(), top));
            let rotation =
                math::narrow(math::normalised(math::product(undo, math::wide(own.rotation))));
            out.put(top, Transform { rotation, ..own });
        }
        Ok(())
    }
}

/// Each playing slot whose top joint blends in model space, and that joint.
#[inline]
fn steadied<'a>(rig: &'a Rig, slots: &'a [SlotState]) -> impl Iterator<Item = (usize, usize)> + 'a {
    let all = rig.slots.iter().zip(slots).enumerate();
    all.filter_map(|(index, (facts, state))| {
        Some((index, facts.steady.filter(|_| state.audible(facts).is_some())?))
    })
}

/// Replaces `layers` with those of the slots.
#[inline]
pub(super) fn gather_layers<'a>(rig: &'a Rig, slots: &[SlotState], layers: &mut Vec<Layer<'a>>) {
    layers.clear();
    for (facts, state) in rig.slots.iter().zip(slots) {
        if state.audible(facts).is_some() {
            let masked =
                |layer: Layer<'a>| facts.mask.as_ref().map_or(layer, |mask| layer.with_mask(mask));
            layers.extend(state.layers(rig, facts.mode).map(masked));
        }
    }
}

/// The same memory, emptied, for layers that borrow for another time. Collecting a vector's own
/// items into one of the same layout keeps its allocation.
pub(super) fn reused<'a>(mut layers: Vec<Layer<'_>>) -> Vec<Layer<'a>> {
    layers.clear();
    layers.into_iter().map(|_| unreachable!("there are no layers left")).collect()
}
