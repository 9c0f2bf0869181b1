//! A take's keys on the set's skeleton: cut, sampled and mirrored, and how far a result is from them.

use std::collections::HashSet;

use blendlane::pose::{Clip, CompactClip, KeyTrack, Mirror, Pose, Resampler, Target, Transform};

use super::{figure::Figure, request::ClipRequest};
use crate::anatomy::{geometry, sides, symmetry};
use crate::error::{Result, ensure};
use crate::formats::pack;
use crate::warning::Warnings;
use crate::{limits, motion};

pub struct Source<'a> {
    pub request: &'a ClipRequest<'a>,
    pub figure: &'a Figure,
    /// They count the figure's joints, and the take's own curves.
    tracks: Vec<KeyTrack>,
    /// The figure's joint for each of the take's own.
    pub joints: Vec<Option<usize>>,
    /// The times of the clip's ends among the keys.
    pub start: f64,
    end: f64,
    mirror: Option<Mirror>,
}

impl<'a> Source<'a> {
    pub fn new(
        request: &'a ClipRequest,
        figure: &'a Figure,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let take = &request.take;
        let count = take.frame_count() - 1;
        let (first, last) = (request.frames.0, request.frames.1.unwrap_or(count));
        let (asked, has) = (first.max(last), format!("the file has frames 0..{count}"));
        ensure!(asked <= count, NotFound, "`frames=` asks for frame {asked}, but {has}");
        ensure!(first <= last, NotFound, "`frames=` holds no frame");
        let time = |frame| take.motion.origin + (frame as f64 / take.rate()).min(take.seconds());

        let joints = figure.match_joints(take, warnings)?;
        let (mut tracks, mut curves) = (Vec::new(), 0);
        for track in take.motion.tracks()?.iter() {
            let index = match track.target() {
                Target::Translation(own) | Target::Rotation(own) | Target::Scale(own) => {
                    joints[own]
                }
                Target::Curve(_) => {
                    curves += track.width();
                    Some(curves - track.width())
                }
            };
            tracks.extend(index.map(|index| track.clone().with_index(index)));
        }
        let (start, end) = (time(first), time(last));
        let mut source = Self { request, figure, tracks, joints, start, end, mirror: None };
        if request.mirror && !source.joints.is_empty() {
            figure.hierarchy("`mirror`")?;
            source.mirror = Some(symmetry::mirror(figure, &source.clip(false)?)?);
            if figure.pairs.is_empty() {
                warnings.doubt(
                    "no joint names say left or right, so each joint mirrors itself; `--pair` can \
                     give the pairs",
                );
            }
        }
        Ok(source)
    }

    /// How many seconds into its take the clip starts.
    pub fn lead(&self) -> f64 {
        self.start - self.request.take.motion.origin
    }

    /// Where a loop starts. It runs from its first key, which some exporters put on frame 1.
    pub fn loop_start(&self) -> f64 {
        let first = self.tracks.iter().map(|track| track.times()[0]).fold(self.end, f64::min);
        self.start.max(first)
    }

    pub fn clip(&self, is_loop: bool) -> Result<Clip> {
        let Self { request, figure, .. } = *self;
        let (take, start) = (&request.take, if is_loop { self.loop_start() } else { self.start });
        let resampler = Resampler::new(&self.tracks)?.with_span(start, self.end)?;
        // The frame that closes an open loop must be one of the take's own.
        let chosen =
            if is_loop && request.open_loop { Some(take.rate()) } else { request.sample_rate };
        let rate = (take.motion.fixed_rate.or(chosen))
            .or(take.file.is_rate_given.then(|| take.rate()))
            .unwrap_or_else(|| resampler.rate_within(&figure.skeleton, figure.tolerance));
        motion::check_rate(rate)?;
        let (frames, seconds) = (resampler.frame_count(rate), self.end - start);
        limits::check_room(frames, figure.skeleton.len(), take.curves.len())?;
        // A loop must keep its length, so there the rate gives way until whole frames fit.
        let fits = frames == 1 || ((frames - 1) as f64 - seconds * rate).abs() < 1e-3;
        let rate = if is_loop && !fits { (frames - 1) as f64 / seconds } else { rate };
        let mut clip = resampler.clip(&figure.skeleton, rate)?;
        if self.mirror.is_some() {
            clip.edit_poses(|pose| self.reflect(pose))?;
            let partners = sides::partners(clip.joint_count(), &figure.pairs);
            clip.set_mask(&partners.iter().map(|&other| clip.mask()[other]).collect::<Vec<_>>())?;
            for part in [Target::Translation, Target::Rotation, Target::Scale] {
                for &(left, right) in &figure.pairs {
                    let held = [right, left].map(|other| clip.is_held(part(other)));
                    clip.set_held(part(left), held[0]).and(clip.set_held(part(right), held[1]))?;
                }
            }
        }
        Ok(clip)
    }

    pub fn reflect(&self, pose: &mut Pose) -> Result<(), blendlane::Error> {
        self.mirror.iter().try_for_each(|mirror| mirror.apply(&pose.clone(), &mut *pose))
    }

    /// The pose that the keys give at `time`.
    pub fn pose(&self, time: f64) -> Result<Pose> {
        let mut transforms: Vec<Transform> = self.figure.rest();
        let mut of_joints =
            self.tracks.iter().filter(|track| !matches!(track.target(), Target::Curve(_)));
        of_joints.try_for_each(|track| track.sample(time, &mut transforms, &mut []))?;
        let mut pose = Pose::from_transforms(&transforms);
        Ok(self.reflect(&mut pose).map(|()| pose)?)
    }

    /// The farthest that a joint of `clip`, played with its root motion, is from where the keys put
    /// it in model space, at any key or frame.
    pub fn distance(&self, clip: &CompactClip) -> Result<f32> {
        let mut seen = HashSet::new();
        let lists =
            self.tracks.iter().map(KeyTrack::times).filter(|list| seen.insert(list.as_ptr()));
        let frames = (0..clip.frame_count()).map(|frame| self.start + frame as f64 / clip.rate());
        let mut times: Vec<f64> = lists.flatten().copied().chain(frames).collect();
        times.retain(|time| (self.start..=self.end).contains(time));
        // Rounding can put the last key and frame just past the end, where a seam is widest.
        times.push(self.end);
        times.sort_by(f64::total_cmp);
        times.dedup_by(|time, before| *time - *before < 1e-6);

        let (mut played, mut farthest) = (Pose::new(clip.joint_count()), 0f32);
        for time in times {
            // A key that was rounded to just before its frame is on it.
            let position = (time - self.start) * clip.rate();
            let is_on_frame = (position - position.round()).abs() < 2e-3 + 3e-7 * position;
            let position = if is_on_frame { position.round() } else { position };
            pack::play(clip, position / clip.rate(), &mut played)?;
            let [played, exact] = [&played, &self.pose(time)?]
                .map(|pose| geometry::positions(&self.figure.skeleton, pose));
            // A reader with exact arithmetic also sees the rounding of our own `f32` matrices, and an
            // animator rounds otherwise than `sample` does.
            let rounding = 4e-6 * exact.iter().map(|at| at.abs().max_element()).fold(0.0, f32::max);
            let distances = played.iter().zip(exact).map(|(a, b)| a.distance(b) + rounding);
            farthest = distances.fold(farthest, f32::max);
        }
        Ok(farthest)
    }
}
