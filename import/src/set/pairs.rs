//! Which joints mirror each other, when the caller may name some of them.

use crate::anatomy::sides;
use crate::error::{Result, ensure};
use crate::message::quoted;
use crate::names::Lookup;

/// The `given` pairs, and of the other joints those whose names pair.
pub fn pairs(joints: &Lookup, given: &[(String, String)]) -> Result<Vec<(usize, usize)>> {
    let names = joints.names();
    let mut partners = vec![None; names.len()];
    let mut pairs = Vec::new();
    for (left, right) in given {
        let by_part = names.iter().enumerate().filter(|(_, name)| name.contains(left)).filter_map(
            |(joint, name)| Some((joint, joints.find(&name.replacen(left, right, 1))?)),
        );
        let mut found: Vec<_> = by_part.collect();
        if found.is_empty() || joints.find(left).and(joints.find(right)).is_some() {
            found = vec![(joints.joint(left)?, joints.joint(right)?)];
        }
        for (left, right) in found {
            for (joint, partner) in [(left, right), (right, left)] {
                let is_only = *partners[joint].get_or_insert(partner) == partner;
                ensure!(is_only, Incompatible, "{} is in two pairs", quoted(&names[joint]));
            }
            pairs.extend((left != right).then_some((left, right)));
        }
    }
    let is_free = |&(left, right): &(usize, usize)| partners[left].or(partners[right]).is_none();
    pairs.extend(sides::pair(names).into_iter().filter(is_free));
    pairs.sort_unstable();
    pairs.dedup();
    Ok(pairs)
}
