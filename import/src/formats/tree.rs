//! A file's nodes as a skeleton, in the depth-first order that BVH has.

use blendlane::pose::{Skeleton, Transform};

use crate::error::{At, Result};
use crate::{limits, names};

/// The skeleton of `tops` and all below them, and each joint's node. `node` gives a node's name,
/// rest transform and children. One with no name is called `noun` and its number.
pub fn skeleton<'a>(
    tops: impl DoubleEndedIterator<Item = usize>,
    noun: &str,
    node: impl Fn(usize) -> Result<(&'a str, Transform, Vec<usize>)>,
) -> Result<(Skeleton, Vec<usize>)> {
    let mut waiting: Vec<_> = tops.rev().map(|top| (top, None, 1)).collect();
    let (mut named, mut parents, mut rest) = (Vec::new(), Vec::new(), Vec::new());
    while let Some((index, parent, depth)) = waiting.pop() {
        let read = limits::check(depth, "levels of joints", limits::DEPTH).and(node(index));
        let (name, transform, children) = read.at(format_args!("{noun} {index}"))?;
        waiting.extend(children.iter().rev().map(|&child| (child, Some(named.len()), depth + 1)));
        named.push((name, index));
        parents.push(parent);
        rest.push(transform);
    }
    let names = names::make_unique(named.iter().copied(), noun);
    Ok((Skeleton::new(names, &parents, &rest)?, named.iter().map(|&(_, index)| index).collect()))
}
