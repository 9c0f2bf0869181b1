//! Loops that keep in step across slots. Each such slot has a copy of one group. The first of them
//! steps it, and the others take its result.

use super::rig::Rig;
use super::slot::{SlotState, root_share};
use crate::Error;

/// If no partner has a share in the root, those that play count alike, and the others not at all.
const LEAST_SHARE: f64 = 1e-20;

/// Steps the partners' groups at the mean of their paces, weighted by their shares in the root.
pub(super) fn step(rig: &Rig, slots: &mut [SlotState], seconds: f64) -> Result<(), Error> {
    for index in 0..slots.len() {
        let Some(partners) = slots[index].partners(rig) else { continue };
        if follow(rig, &mut slots[..=index], index) {
            continue;
        }
        let (mut total, mut speed) = (0.0, 0.0);
        for motion in partners.clone() {
            for (at, member) in rig.spaces[motion - rig.clips.len()].members.iter().enumerate() {
                let Some((id, _)) = member.place else { continue };
                let mut weight = 0.0;
                for (other, state) in slots.iter().enumerate() {
                    let Some(base) = state.now.base.filter(|base| base.motion == motion) else {
                        continue;
                    };
                    let share = root_share(rig, slots, other).max(LEAST_SHARE);
                    let share = share * f64::from(state.shares[at]);
                    weight += share;
                    speed += share * base.speed * state.gait.pace;
                    total += share;
                }
                slots[index].group.set_weight(id, weight as f32)?;
            }
        }
        slots[index].group.step(if total > 0.0 { seconds * (speed / total) } else { 0.0 })?;
    }
    Ok(())
}

/// Gives the slot at `index` the group of a partner that plays in another, if there is one.
pub(super) fn follow(rig: &Rig, slots: &mut [SlotState], index: usize) -> bool {
    let own = slots[index].partners(rig);
    let is_partner = |&other: &usize| other != index && slots[other].partners(rig) == own;
    let leader = own.and_then(|_| (0..slots.len()).find(is_partner));
    let pair = leader.and_then(|leader| slots.get_disjoint_mut([index, leader]).ok());
    pair.map(|[own, leader]| own.group.clone_from(&leader.group)).is_some()
}
