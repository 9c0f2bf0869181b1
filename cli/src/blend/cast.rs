//! The joints and curves of the output, and how each clip's own map onto them.

use anyhow::{Context, Result, ensure};
use blendlane::pose::Transform;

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
            let mut own = self.rest_for(&found);
            motion.frames.write(0.0, &mut own, &mut vec![0.0; motion.curves.len()]);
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
        Ok(found)
    }

    /// The output channel for each of the motion's curves, adding those that are new. A mirrored
    /// clip's left curves go to its right ones.
    pub fn add_curves(&mut self, motion: &Motion, mirror: bool) -> Result<Vec<u16>> {
        let names: Vec<_> = motion.curves.iter().map(String::as_str).collect();
        let found = self.curves.match_all(&names).into_iter().zip(names);
        let mut channels: Vec<_> = found
            .map(|(found, name)| found.unwrap_or_else(|| self.curves.push(name)) as u16)
            .collect();
        let limit = limits::CURVES;
        ensure!(
            self.curves.names().len() <= limit,
            "the clips have more curves than the limit of {limit}"
        );
        if mirror {
            sides::pair(&motion.curves)
                .into_iter()
                .for_each(|(left, right)| channels.swap(left, right));
        }
        Ok(channels)
    }
}
