//! The joints and curves of the output, and how each clip's own map onto them.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use blendlane::pose::Transform;
use glam::Vec3;

use crate::anatomy::sides;
use crate::clip_spec::ClipSpec;
use crate::motion::{Motion, Rig};
use crate::names::Lookup;
use crate::{limits, report};

pub struct Cast {
    pub joints: Lookup,
    pub curves: Lookup,
    pub rest: Vec<Transform>,
    pub rig: Option<Rig>,
    /// Left and right joints.
    pub pairs: Vec<(usize, usize)>,
    /// The other side of any clip's curve, by its name in lower case.
    opposite_curves: HashMap<String, String>,
    /// Whether anything gives the joints positions, and rotations. CSV may hold only one of them.
    pub has_positions: bool,
    pub has_rotations: bool,
    /// The clip that gave the joints.
    pub giver: usize,
}

fn names_of(motion: &Motion) -> Vec<&str> {
    motion.joints.iter().map(|joint| joint.name.as_str()).collect()
}

impl Cast {
    /// Takes the joints of the first clip with a hierarchy, or else of the first with any.
    pub fn new(motions: &[Motion]) -> Self {
        let giver = motions.iter().position(|motion| motion.rig.is_some());
        let giver = giver
            .or_else(|| motions.iter().position(|motion| !motion.joints.is_empty()))
            .unwrap_or(0);
        let motion = &motions[giver];
        let names: Vec<_> = motion.joints.iter().map(|joint| joint.name.clone()).collect();
        let rest = match &motion.rig {
            Some(rig) => rig.skeleton.rest().iter().collect(),
            None => vec![Transform::IDENTITY; names.len()],
        };
        let mut cast = Self {
            joints: Lookup::new(&names),
            curves: Lookup::default(),
            rest,
            rig: motion.rig.clone(),
            pairs: sides::pair(&names),
            opposite_curves: sides::opposites(motions.iter().flat_map(|motion| &motion.curves)),
            has_positions: true,
            has_rotations: true,
            giver,
        };
        if cast.rig.is_none() {
            cast.rest_from_first_rows(motions);
        }
        cast
    }

    /// Tables have no rest pose, so each position and rotation is that of the first table with one.
    fn rest_from_first_rows(&mut self, motions: &[Motion]) {
        let (mut positioned, mut rotated) =
            (vec![false; self.rest.len()], vec![false; self.rest.len()]);
        for motion in motions.iter().rev() {
            let found = self.joints.match_all(&names_of(motion));
            let own = self.first_row(motion, &found);
            for ((joint, given), transform) in found.iter().zip(&motion.joints).zip(own) {
                let Some(joint) = *joint else { continue };
                self.rest[joint] = transform;
                positioned[joint] |= given.positioned;
                rotated[joint] |= given.rotated;
            }
        }
        (self.has_positions, self.has_rotations) =
            (positioned.contains(&true), rotated.contains(&true));
        for (part, given) in [("position", positioned), ("rotation", rotated)] {
            if given.contains(&true) && given.contains(&false) {
                let lacking = self.joints.names().iter().zip(given).filter(|(_, given)| !given);
                let lacking = report::list(lacking.map(|(name, _)| name));
                report::warn(format_args!(
                    "no clip gives these a {part}, so they are written with none: {lacking}"
                ));
            }
        }
    }

    /// The rest pose in the order of a clip whose joints map onto these.
    pub fn rest_for(&self, joints: &[Option<usize>]) -> Vec<Transform> {
        joints
            .iter()
            .map(|joint| joint.map_or(Transform::IDENTITY, |joint| self.rest[joint]))
            .collect()
    }

    /// The hierarchy, which `purpose` needs.
    pub fn rig(&self, purpose: &str) -> Result<&Rig> {
        self.rig.as_ref().with_context(|| {
            format!(
                "{purpose} needs a hierarchy, which CSV does not have; \
                 add a BVH or glTF clip of the same skeleton, with `weight=0` if need be"
            )
        })
    }

    /// The output joint for each of the motion's own. Lists those that either side lacks.
    pub fn match_joints(&self, motion: &Motion, spec: &ClipSpec) -> Result<Vec<Option<usize>>> {
        let names = names_of(motion);
        let found = self.joints.match_all(&names);
        let ours = self.joints.names();
        ensure!(
            names.is_empty() || found.iter().any(Option::is_some),
            "it shares no joints with the skeleton: it has {}; the skeleton has {}",
            report::list(&names),
            report::list(ours)
        );
        let mut matched = vec![names.is_empty(); ours.len()];
        found.iter().flatten().for_each(|&joint| matched[joint] = true);
        let extra =
            names.iter().zip(&found).filter(|(_, found)| found.is_none()).map(|(name, _)| *name);
        let missing =
            ours.iter().zip(matched).filter(|(_, matched)| !matched).map(|(name, _)| name.as_str());
        let unmatched: [(Vec<_>, _); 2] = [
            (extra.collect(), "that the skeleton lacks, left out"),
            (missing.collect(), "of the skeleton missing, left to the other clips"),
        ];
        for (joints, fate) in unmatched.iter().filter(|(joints, _)| !joints.is_empty()) {
            let count = report::count(joints.len(), "joint");
            report::warn(format_args!("{spec}: {count} {fate}: {}", report::list(joints)));
        }
        if self.is_of_another_build(motion, &found) {
            let or_space = if motion.rig.is_none() { ", or in model space" } else { "" };
            report::warn(format_args!(
                "{spec}: most of its bones differ from the skeleton's in length or direction, as \
                 if in other units or axes{or_space}, so the blend will be distorted"
            ));
        }
        Ok(found)
    }

    /// Whether most bones are further from the skeleton's than two people's would be.
    fn is_of_another_build(&self, motion: &Motion, found: &[Option<usize>]) -> bool {
        let Some(rig) = &self.rig else { return false };
        let own = match &motion.rig {
            Some(rig) => rig.skeleton.rest().iter().collect(),
            None => self.first_row(motion, found),
        };
        let bones = found.iter().zip(own).filter_map(|(&joint, own)| {
            let joint = joint.filter(|&joint| rig.skeleton.parents()[joint].is_some())?;
            let [ours, theirs] = [self.rest[joint], own].map(|bone| Vec3::from(bone.translation));
            let length = ours.length().max(theirs.length());
            (length > 0.0).then(|| ours.distance(theirs) > 0.5 * length)
        });
        let (differing, alike): (Vec<bool>, _) = bones.partition(|&differs| differs);
        differing.len() > alike.len().max(1)
    }

    /// A table's first row, with the rest pose for what it lacks.
    fn first_row(&self, motion: &Motion, found: &[Option<usize>]) -> Vec<Transform> {
        let mut own = self.rest_for(found);
        motion.frames.write(0.0, &mut own, &mut vec![0.0; motion.curves.len()]);
        own
    }

    /// The output channel for each of the motion's curves, adding those that are new. A mirrored
    /// clip's left curves go to its right ones.
    pub fn add_curves(&mut self, motion: &Motion, spec: &ClipSpec) -> Result<Vec<u16>> {
        let own: Vec<_> = motion.curves.iter().map(String::as_str).collect();
        let mut names = own.clone();
        if spec.mirror {
            for name in &mut names {
                *name = self.opposite_curves.get(&name.to_lowercase()).map_or(name, |other| other);
            }
            if motion.joints.is_empty() && names == own {
                report::warn(format_args!(
                    "{spec}: no curve names say left or right, so `mirror` does nothing"
                ));
            }
            // Columns stay in the clip's order, though the values change sides.
            let used: HashSet<_> = names.iter().collect();
            for name in own.iter().filter(|name| used.contains(name)) {
                self.curves.find(name).unwrap_or_else(|| self.curves.push(name));
            }
        }
        let found = self.curves.match_all(&names).into_iter().zip(names);
        let channels = found
            .map(|(found, name)| found.unwrap_or_else(|| self.curves.push(name)) as u16)
            .collect();
        let limit = limits::CURVES;
        ensure!(
            self.curves.names().len() <= limit,
            "the clips have more curves than the limit of {limit}"
        );
        Ok(channels)
    }
}
