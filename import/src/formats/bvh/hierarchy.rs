//! The `HIERARCHY` part of a BVH file.

use blendlane::pose::{Skeleton, Transform};

use super::{channels::Channel, words::Words};
use crate::error::{Result, ensure};
use crate::message::list;
use crate::warning::{Warnings, tell};
use crate::{limits, names};

pub struct Tree {
    pub skeleton: Skeleton,
    pub channels: Vec<Vec<Channel>>,
    pub tips: Vec<Option<[f32; 3]>>,
}

/// Reads up to and including `MOTION`.
pub fn read(words: &mut Words, warnings: &mut Warnings) -> Result<Tree> {
    let (mut joints, mut parents, mut rest) = (Vec::new(), Vec::new(), Vec::new());
    let (mut channels, mut tips) = (Vec::new(), Vec::new());
    let mut open: Vec<usize> = Vec::new();
    loop {
        let parent = open.last().copied();
        if parent.is_none() {
            words.take_label("HIERARCHY")?;
        }
        if words.take("ROOT")? || words.take("JOINT")? {
            let line = words.line();
            let (depth, most) = (limits::DEPTH, limits::JOINTS);
            ensure!(
                open.len() < depth,
                TooLarge,
                "line {line}: joints nest deeper than the limit of {depth}"
            );
            ensure!(
                joints.len() < most,
                TooLarge,
                "line {line}: there are more joints than the limit of {most}"
            );
            open.push(joints.len());
            joints.push(words.name());
            parents.push(parent);
            tips.push(None);
            words.expect("{")?;
            let (translation, listed) = read_joint(words)?;
            rest.push(Transform { translation, ..Transform::IDENTITY });
            channels.push(listed);
        } else if let Some(joint) = parent {
            if words.take("End")? || words.take("EndSite")? {
                words.name();
                words.expect("{")?;
                words.expect("OFFSET")?;
                tips[joint] = Some(read_offset(words)?);
                words.expect("}")?;
            } else if words.take("}")? {
                open.pop();
            } else {
                return Err(words.unexpected("`JOINT`, `End Site` or `}`"));
            }
        } else if joints.is_empty() {
            return Err(words.unexpected("`ROOT`"));
        } else if words.take_label("MOTION")? {
            break;
        } else {
            return Err(words.unexpected("`MOTION`"));
        }
    }
    let unique = names::make_unique(joints.iter().copied().zip(0..), "joint");
    let renamed: Vec<_> = unique.iter().zip(joints).filter(|(new, old)| new != old).collect();
    if !renamed.is_empty() {
        let names = list(renamed.iter().map(|(new, _)| new));
        tell!(warnings, Doubt, "joints with no name or a repeated one became {names}");
    }
    Ok(Tree { skeleton: Skeleton::new(unique, &parents, &rest)?, channels, tips })
}

/// A joint's offset and channels, in either order. A fixed joint may leave its channels out.
fn read_joint(words: &mut Words) -> Result<([f32; 3], Vec<Channel>)> {
    let early = read_channels(words)?;
    words.expect("OFFSET")?;
    let offset = read_offset(words)?;
    Ok((offset, if early.is_empty() { read_channels(words)? } else { early }))
}

fn read_offset(words: &mut Words) -> Result<[f32; 3]> {
    let mut number = || words.number("a finite number of `OFFSET`");
    Ok([number()?, number()?, number()?])
}

fn read_channels(words: &mut Words) -> Result<Vec<Channel>> {
    let mut channels = Vec::new();
    if words.take("CHANNELS")? {
        let count = words.take_with(|word| word.parse().ok().filter(|&count: &u8| count <= 9))?;
        for _ in 0..count.ok_or_else(|| words.unexpected("a channel count from 0 to 9"))? {
            let channel = words.take_with(Channel::parse)?;
            channels
                .push(channel.ok_or_else(|| words.unexpected("a channel such as `Xrotation`"))?);
        }
    }
    Ok(channels)
}
