//! The `HIERARCHY` part of a BVH file.

use blendlane::pose::{Skeleton, Transform};

use super::channels::{self, Channel};
use super::words::{Words, parse_number};
use crate::error::{At, Result};
use crate::message::list;
use crate::warning::Warnings;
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
            words.take_label("HIERARCHY");
        }
        if words.take("ROOT") || words.take("JOINT") {
            (limits::check(open.len() + 1, "levels of joints", limits::DEPTH))
                .and(limits::check(joints.len() + 1, "joints", limits::JOINTS))
                .at(format_args!("line {}", words.line))?;
            open.push(joints.len());
            joints.push(words.name());
            parents.push(parent);
            tips.push(None);
            words.expect("{")?;
            // The offset and the channels come in either order. A fixed joint may have no channels.
            let early = read_channels(words, rest.len())?;
            let translation = read_offset(words)?;
            channels.push(if early.is_empty() { read_channels(words, rest.len())? } else { early });
            rest.push(Transform { translation, ..Transform::IDENTITY });
        } else if let Some(joint) = parent {
            if words.take("End") || words.take("EndSite") {
                words.name();
                words.expect("{")?;
                tips[joint] = Some(read_offset(words)?);
                words.expect("}")?;
            } else if words.take("}") {
                open.pop();
            } else {
                return Err(words.unexpected("`JOINT`, `End Site` or `}`"));
            }
        } else if joints.is_empty() {
            return Err(words.unexpected("`ROOT`"));
        } else if words.take_label("MOTION") {
            break;
        } else {
            return Err(words.unexpected("`MOTION`"));
        }
    }
    let unique = names::make_unique(joints.iter().copied().zip(0..), "joint");
    let names = list(unique.iter().zip(joints).filter(|(new, old)| new != old).map(|(new, _)| new));
    if !names.is_empty() {
        warnings.doubt(format!("joints with no name or a repeated one became {names}"));
    }
    Ok(Tree { skeleton: Skeleton::new(unique, &parents, &rest)?, channels, tips })
}

fn read_offset(words: &mut Words) -> Result<[f32; 3]> {
    words.expect("OFFSET")?;
    let mut number = || words.parse("a finite number of `OFFSET`", parse_number);
    Ok([number()?, number()?, number()?])
}

fn read_channels(words: &mut Words, joint: usize) -> Result<Vec<Channel>> {
    let count = |word: &str| word.parse().ok().filter(|&count: &u8| count <= 9);
    let count = words.take("CHANNELS").then(|| words.parse("a channel count from 0 to 9", count));
    let channel = |_| words.parse("a channel such as `Xrotation`", |it| channels::parse(it, joint));
    (0..count.unwrap_or(Ok(0))?).map(channel).collect()
}
