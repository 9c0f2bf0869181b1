//! The joints and curves that a set's clips share, and how each take's own map onto them.

use std::collections::HashSet;

use blendlane::pack::Pack;
use blendlane::pose::{Axis, Clip, CompactClip, Pose, Skeleton, Skin, Transform};
use glam::Vec3;

use super::pairs::pairs;
use super::request::{ClipRequest, Hints};
use crate::anatomy::sides;
use crate::error::{At, Result, bail, ensure};
use crate::file::MotionFile;
use crate::limits::{self, CURVES};
use crate::message::{count, list};
use crate::names::Lookup;
use crate::take::Take;
use crate::warning::{WarningKind, Warnings};

pub struct Figure {
    pub skeleton: Skeleton,
    pub joints: Lookup,
    pub has_hierarchy: bool,
    pub tips: Vec<Option<[f32; 3]>>,
    /// Left and right joints.
    pub pairs: Vec<(usize, usize)>,
    pub up: Axis,
    /// What messages call the take that `up` was guessed from, unless it was given.
    up_from: Option<String>,
    /// The joint that carries every clip, if it was given.
    pub root: Option<usize>,
    pub tolerance: Option<f32>,
    skins: Result<Vec<Skin>>,
    /// Whether anything gives the joints positions, and rotations. CSV may hold only one of them.
    pub has_positions: bool,
    pub has_rotations: bool,
    pub curves: Lookup,
    pub curve_rest: Vec<f32>,
    /// The curves of the first takes, among which a mirrored curve may find its other side.
    known_curves: Vec<String>,
}

fn names_of<'a>(take: &Take<'a>) -> Vec<&'a str> {
    take.file.skeleton.names().iter().map(String::as_str).collect()
}

impl Figure {
    /// Takes the joints of the first take with a hierarchy, or else of the first with any.
    pub fn new(takes: &[&Take], hints: &Hints, warnings: &mut Warnings) -> Result<Self> {
        let rank = |file: &MotionFile| (!file.has_hierarchy, file.skeleton.is_empty());
        let source = takes.iter().min_by_key(|take| rank(take.file));
        let Some(source @ Take { file, .. }) = source else {
            bail!(NotFound, "there is no clip to import")
        };
        let joints = Lookup::of_joints(file.skeleton.names());
        let mut figure = Self {
            skeleton: file.skeleton.clone(),
            has_hierarchy: file.has_hierarchy(),
            tips: file.tips.clone(),
            pairs: pairs(&joints, &hints.pairs).at("`--pair`")?,
            joints,
            up: hints.up.or_else(|| source.up()).unwrap_or(Axis::Y),
            has_positions: true,
            has_rotations: true,
            up_from: hints.up.is_none().then(|| source.to_string()),
            root: None,
            tolerance: hints.tolerance,
            skins: file.skins.clone(),
            curves: Lookup::default(),
            curve_rest: Vec::new(),
            known_curves: takes.iter().flat_map(|it| it.curve_names()).map(Into::into).collect(),
        };
        if !figure.has_hierarchy {
            figure.rest_from_first_rows(takes, warnings)?;
        }
        if let Some(name) = &hints.root {
            figure.hierarchy("`--root-joint`")?;
            figure.root = Some(figure.joints.joint(name).at("`--root-joint`")?);
        }
        Ok(figure)
    }

    /// A pack of the skeleton and the skins.
    pub fn empty_pack(&self) -> Result<Pack> {
        let mut pack = Pack::new(self.skeleton.clone())?;
        if self.has_hierarchy {
            pack.set_up(self.up);
        }
        self.skins.clone()?.into_iter().try_for_each(|skin| pack.push_skin(skin))?;
        Ok(pack)
    }

    pub fn compact(&self, clip: &Clip) -> Result<CompactClip> {
        Ok(match self.tolerance {
            Some(tolerance) => CompactClip::with_tolerance(clip, &self.skeleton, tolerance)?,
            None => CompactClip::new(clip, &self.skeleton)?,
        })
    }

    /// A clip for part of the body, or of differences, need not stand as the skeleton does.
    pub fn compare_up(&self, request: &ClipRequest, warnings: &mut Warnings) {
        if let Some(source) =
            self.up_from.as_ref().filter(|_| request.masks.is_empty() && !request.additive)
            && let Some(other) = request.take.up().filter(|&other| other != self.up)
        {
            let doubt = format!("it seems to have {other:?} up, but {source} has {:?} up", self.up);
            warnings.push(WarningKind::UpAxis, doubt);
        }
    }

    pub fn rest(&self) -> Vec<Transform> {
        self.skeleton.rest().iter().collect()
    }

    /// Tables have no rest pose, so each position and rotation is that of the first table with one.
    fn rest_from_first_rows(&mut self, takes: &[&Take], warnings: &mut Warnings) -> Result<()> {
        let mut rest = self.rest();
        let (mut positioned, mut rotated) = (vec![false; rest.len()], vec![false; rest.len()]);
        for take in takes.iter().rev() {
            let found = self.joints.match_all(&names_of(take));
            let row = first_row(take, &found, &rest)?;
            for (own, (joint, transform)) in found.iter().zip(row.iter()).enumerate() {
                let Some(joint) = *joint else { continue };
                rest[joint] = transform;
                positioned[joint] |= take.positioned[own];
                rotated[joint] |= take.rotated[own];
            }
        }
        self.skeleton = Skeleton::new(self.joints.names(), self.skeleton.parents(), &rest)?;
        (self.has_positions, self.has_rotations) =
            (positioned.contains(&true), rotated.contains(&true));
        for (part, given) in [("position", positioned), ("rotation", rotated)] {
            if given.contains(&true) && given.contains(&false) {
                let lacking = self.joints.names().iter().zip(given).filter(|(_, given)| !given);
                let lacking = list(lacking.map(|(name, _)| name));
                warnings.doubt(format!(
                    "no clip gives these a {part}, so they are written with none: {lacking}"
                ));
            }
        }
        Ok(())
    }

    /// The skeleton, if it has the hierarchy that `purpose` needs.
    pub fn hierarchy(&self, purpose: &str) -> Result<&Skeleton> {
        ensure!(
            self.has_hierarchy,
            Incompatible,
            "{purpose} needs a hierarchy, which CSV does not have; \
             add a BVH or glTF clip of the same skeleton, with `weight=0` if need be"
        );
        Ok(&self.skeleton)
    }

    /// The figure's joint for each of the take's own. Lists those that either side lacks.
    pub fn match_joints(&self, take: &Take, warnings: &mut Warnings) -> Result<Vec<Option<usize>>> {
        let (names, ours) = (names_of(take), self.joints.names());
        let found = self.joints.match_all(&names);
        ensure!(
            names.is_empty() || found.iter().any(Option::is_some),
            Incompatible,
            "it shares no joints with the skeleton: it has {}; the skeleton has {}",
            list(&names),
            list(ours)
        );
        let mut matched = vec![names.is_empty(); ours.len()];
        found.iter().flatten().for_each(|&joint| matched[joint] = true);
        let extra = (0..names.len()).filter(|&own| found[own].is_none()).map(|own| names[own]);
        if let number @ 1.. = extra.clone().count() {
            let joints = count(number, "joint");
            warnings
                .dropped(format!("{joints} that the skeleton lacks, left out: {}", list(extra)));
        }
        let missing = (0..ours.len()).filter(|&joint| !matched[joint]).map(|joint| &ours[joint]);
        if let number @ 1.. = missing.clone().count() {
            let (joints, names) = (count(number, "joint"), list(missing));
            warnings.doubt(format!(
                "{joints} of the skeleton missing, left to the other clips: {names}"
            ));
        }
        if self.has_hierarchy && self.is_of_another_build(take, &found)? {
            let or_space = if take.file.has_hierarchy() { "" } else { ", or in model space" };
            warnings.doubt(format!(
                "most of its bones differ from the skeleton's in length or direction, as if in \
                 other units or axes{or_space}, so the blend will be distorted"
            ));
        }
        Ok(found)
    }

    /// Whether most bones are further from the skeleton's than two people's would be.
    fn is_of_another_build(&self, take: &Take, found: &[Option<usize>]) -> Result<bool> {
        let rest = self.rest();
        let own = match take.file.has_hierarchy() {
            true => take.file.skeleton.rest().clone(),
            false => first_row(take, found, &rest)?,
        };
        let bones = found.iter().zip(own.iter()).filter_map(|(&joint, own)| {
            let joint = joint.filter(|&joint| self.skeleton.parents()[joint].is_some())?;
            let [ours, theirs] = [rest[joint], own].map(|bone| Vec3::from(bone.translation));
            let length = ours.length().max(theirs.length());
            (length > 0.0).then(|| ours.distance(theirs) > 0.5 * length)
        });
        let (differing, alike): (Vec<bool>, _) = bones.partition(|&differs| differs);
        Ok(differing.len() > alike.len().max(1))
    }

    /// The figure's curve for each of the take's own, adding those that are new. A mirrored clip's
    /// left curves go to its right ones.
    pub fn add_curves(
        &mut self,
        take: &Take,
        mirror: bool,
        warnings: &mut Warnings,
    ) -> Result<Vec<usize>> {
        let own: Vec<_> = take.curve_names().collect();
        let rests = || take.curves.iter().map(|&curve| take.file.curves[curve].1);
        let (curves, curve_rest) = (&mut self.curves, &mut self.curve_rest);
        let (mut names, opposites);
        names = own.clone();
        if mirror {
            let known = self.known_curves.iter().chain(curves.names()).map(String::as_str);
            opposites = sides::opposites(known.chain(own.iter().copied()));
            for name in &mut names {
                *name = opposites.get(&name.to_lowercase()).map_or(name, |other| other);
            }
            if take.file.skeleton.is_empty() && names == own {
                warnings.doubt("no curve names say left or right, so `mirror` does nothing");
            }
            // Columns stay in the clip's order, though the values change sides.
            let used: HashSet<_> = names.iter().collect();
            for (name, rest) in own.iter().zip(rests()).filter(|(name, _)| used.contains(name)) {
                if curves.find(name).is_none() {
                    curves.push(name);
                    curve_rest.push(rest);
                }
            }
        }
        let found = curves.match_all(&names).into_iter().zip(names).zip(rests());
        let channels = found.map(|((found, name), rest)| {
            curve_rest.extend(found.is_none().then_some(rest));
            found.unwrap_or_else(|| curves.push(name))
        });
        let channels = channels.collect();
        limits::check(curve_rest.len(), "curves in all clips", CURVES).map(|()| channels)
    }
}

/// A table's first row. What it lacks is as in `rest`, at the figure's `joints` for its own.
fn first_row(take: &Take, joints: &[Option<usize>], rest: &[Transform]) -> Result<Pose> {
    let own = joints.iter().map(|joint| joint.map_or(Transform::IDENTITY, |joint| rest[joint]));
    Ok(take.poses(0..1, own.collect())?.remove(0))
}
