//! Choosing a rate for tracks of keys, and sampling them into a clip.

use alloc::collections::BTreeSet;
use alloc::vec;
use alloc::vec::Vec;

use super::track::{Interpolation, KeyTrack};
use crate::Error;
use crate::error::{check_finite, check_index, check_limit, check_not_negative, check_positive};
use crate::pose::clip::{DEFAULT_SHARE, rest_size};
use crate::pose::{Clip, Skeleton, Target, Transform, math};

/// Keys that come more slowly were placed by hand, and get a multiple of their rate.
const BAKED_RATE: f64 = 12.0;
const USUAL_RATE: f64 = 30.0;
const FASTEST_KEYS: f64 = 1000.0;
/// A rate is not doubled past this, nor past this many joints in all frames. A jump between two
/// frames would otherwise double it for ever.
const FINEST_RATE: f64 = 480.0;
const FINEST_SAMPLES: f64 = 4e6;
/// The share of its value, or of 1, by which a curve may be off.
const CURVE_TOLERANCE: f64 = 1e-3;

/// The share of a frame by which times that were rounded to milliseconds can miss it.
fn rounded(rate: f64) -> f64 {
    (1e-3 * rate).min(0.25)
}

/// Makes a [`Clip`] from tracks of keys. [`Clip::from_keys`] is the short way; use this to choose
/// the span or the rate.
#[derive(Clone, Debug)]
pub struct Resampler<'a> {
    tracks: &'a [KeyTrack],
    /// Those that change, with one for all that share their keys.
    changing: Vec<&'a KeyTrack>,
    start: f64,
    end: f64,
}

impl Clip {
    /// A clip from the first key to the last, at the keys' own rate. Uneven or cubic keys get a rate
    /// that keeps the error within a compact clip's default tolerance.
    ///
    /// Step keys are [held](Self::set_held). What no track sets keeps the skeleton's rest value,
    /// and the clip's mask is 0 at joints that have no track.
    ///
    /// ```
    /// use blendlane::pose::{Clip, Interpolation, KeyTrack, Skeleton, Target, Transform};
    ///
    /// let skeleton = Skeleton::new(["lift"], &[None], &[Transform::IDENTITY])?;
    /// let (times, places) = ([0.0, 1.0 / 24.0, 0.5], [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 5.0, 0.0]);
    /// let track = KeyTrack::new(Target::Translation(0), Interpolation::Step, times, places)?;
    /// let clip = Clip::from_keys(&skeleton, &[track])?;
    /// assert_eq!((clip.rate(), clip.frame_count()), (24.0, 13));
    /// # Ok::<(), blendlane::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Resampler::new`] and [`Resampler::clip`].
    pub fn from_keys(skeleton: &Skeleton, tracks: &[KeyTrack]) -> Result<Self, Error> {
        let resampler = Resampler::new(tracks)?;
        resampler.clip(skeleton, resampler.rate_within(skeleton, None))
    }
}

impl<'a> Resampler<'a> {
    /// Spans the tracks from their first key to their last.
    ///
    /// # Errors
    /// A time or value that is not finite, or times that fall.
    pub fn new(tracks: &'a [KeyTrack]) -> Result<Self, Error> {
        let mut seen = BTreeSet::new();
        let mut changing: Vec<_> = tracks.iter().filter(|t| seen.insert(t.identity())).collect();
        changing.iter().try_for_each(|track| track.check())?;
        changing.retain(|track| track.changes());
        let times = || tracks.iter().map(KeyTrack::times);
        let start = times().map(|times| times[0]).reduce(f64::min).unwrap_or(0.0);
        let end = times().map(|times| times[times.len() - 1]).fold(start, f64::max);
        Ok(Self { tracks, changing, start, end })
    }

    /// The times of the clip's first and last frames, among the keys.
    pub fn span(&self) -> (f64, f64) {
        (self.start, self.end)
    }

    /// Chooses another span.
    ///
    /// # Errors
    /// A time that is not finite, or an end before the start.
    pub fn with_span(self, start: f64, end: f64) -> Result<Self, Error> {
        check_finite("start", start).and(check_finite("end", end))?;
        check_not_negative("end - start", end - start)?;
        Ok(Self { start, end, ..self })
    }

    /// The keys' own rate: the lowest that has a frame on each, or failing that one as fast as the
    /// closest two. Sparse keys get a multiple, of 30 or a little more. Whole frames fit the span.
    pub fn key_rate(&self) -> f64 {
        self.own_rate().0
    }

    /// The [`key_rate`](Self::key_rate), doubled until uneven or cubic keys are followed within
    /// `tolerance`, but not past 480. That is a distance in model space, as for a compact clip, and
    /// `None` is the same default.
    pub fn rate_within(&self, skeleton: &Skeleton, tolerance: Option<f32>) -> f64 {
        let (mut rate, has_every_key) = self.own_rate();
        let (bearings, size) = (skeleton.rest_bearings(), rest_size(skeleton));
        let (size, tolerance) =
            (f64::from(size), f64::from(tolerance.unwrap_or(DEFAULT_SHARE * size)));
        let allowed = |track: &KeyTrack| match track.target() {
            Target::Translation(joint) => {
                tolerance / bearings.get(joint).map_or(1.0, |joint| joint.size_above.abs())
            }
            // A quaternion changes by half the angle.
            Target::Rotation(_) => 0.5 * tolerance / size,
            Target::Scale(_) => tolerance / size,
            Target::Curve(_) => CURVE_TOLERANCE,
        };
        let samples = (self.end - self.start) * (skeleton.len() + self.tracks.len()) as f64;
        let finest = FINEST_RATE.min(FINEST_SAMPLES / samples);
        for track in &self.changing {
            if !has_every_key || track.interpolation == Interpolation::Cubic {
                while 2.0 * rate <= finest && !self.is_followed(track, rate, allowed(track)) {
                    rate *= 2.0;
                }
            }
        }
        rate
    }

    /// How many frames cover the span at `rate`, forgiving the rounding of a time kept as `f32`.
    pub fn frame_count(&self, rate: f64) -> usize {
        let slack = (self.end.abs() * rate * 2e-7).clamp(1e-3, 0.25);
        (libm::ceil((self.end - self.start) * rate - slack) as usize).saturating_add(1)
    }

    /// The clip at `rate`. If whole frames do not fit the span, the last has its final pose.
    ///
    /// # Errors
    /// A rate that is not positive, a joint that the skeleton lacks, or too many curves or frames.
    pub fn clip(&self, skeleton: &Skeleton, rate: f64) -> Result<Clip, Error> {
        check_positive("rate", rate)?;
        let (mut mask, mut curve_count) = (vec![0.0; skeleton.len()], 0);
        for track in self.tracks {
            match track.target() {
                Target::Curve(at) => {
                    curve_count = at.saturating_add(track.width()).max(curve_count)
                }
                Target::Translation(joint) | Target::Rotation(joint) | Target::Scale(joint) => {
                    check_index("joint", joint, skeleton.len())?;
                    mask[joint] = 1.0;
                }
            }
        }
        let (mut clip, frames) =
            (Clip::new(mask.len(), curve_count, rate)?, self.frame_count(rate));
        check_limit("frames", frames, u32::MAX as usize)?;
        clip.reserve(frames)?;
        clip.set_mask(&mask)?;
        let mut changing = BTreeSet::new();
        changing.extend(self.changing.iter().map(|track| track.identity()));
        let (mut pose, mut curves): (Vec<Transform>, _) =
            (skeleton.rest().iter().collect(), vec![0.0; curve_count]);
        let mut moving = Vec::new();
        for track in self.tracks {
            track.sample(self.start, &mut pose, &mut curves)?;
            if changing.contains(&track.identity()) {
                moving.push(track);
            }
        }
        for frame in 0..frames {
            for track in &moving {
                track.sample(self.time_of(track, frame as f64, rate), &mut pose, &mut curves)?;
            }
            clip.push_frame(&pose, &curves)?;
        }
        for track in moving.iter().filter(|track| track.interpolation == Interpolation::Step) {
            match track.target() {
                Target::Curve(first) => (first..first + track.width())
                    .try_for_each(|curve| clip.set_held(Target::Curve(curve), true))?,
                target => clip.set_held(target, true)?,
            }
        }
        Ok(clip)
    }

    /// Where `track` is read for a frame. A step that was rounded to just after it still counts.
    fn time_of(&self, track: &KeyTrack, frame: f64, rate: f64) -> f64 {
        let lead = if track.interpolation == Interpolation::Step { rounded(rate) } else { 0.0 };
        (self.start + frame / rate).min(self.end) + lead / rate
    }

    /// The [`key_rate`](Self::key_rate), and whether it has a frame on every key.
    fn own_rate(&self) -> (f64, bool) {
        let seconds = self.end - self.start;
        let rounding = 2.4e-7 * self.start.abs().max(self.end.abs());
        if seconds <= rounding.max(0.5 / FASTEST_KEYS) {
            return (USUAL_RATE, true);
        }
        let mut seen = BTreeSet::new();
        let lists = self.changing.iter().map(|track| track.times());
        let lists = lists.filter(|times| seen.insert([times.as_ptr().addr(), 0, 0]));
        let times = lists.flatten().map(|time| time - self.start);
        let times = times.filter(|time| (0.0..seconds).contains(time)).chain([0.0, seconds]);
        let times = math::sorted(times.map(|time| time.abs().to_bits()));
        let mut times: Vec<f64> = times.into_iter().map(f64::from_bits).collect();
        times.dedup_by(|time, before| *time - *before <= rounding);
        let closest = times.windows(2).map(|pair| pair[1] - pair[0]).fold(seconds, f64::min);
        let densest = (1.0 / closest).min(FASTEST_KEYS);

        let has_every_key = |&steps: &f64| {
            let is_baked = times.len() >= 16 && 2.0 * times.len() as f64 > steps;
            let slack =
                if is_baked { rounded(steps / seconds) } else { 2e-3 } + rounding * steps / seconds;
            times.iter().all(|time| {
                let frame = time * steps / seconds;
                (frame - libm::round(frame)).abs() <= slack
            })
        };
        // A grid much finer than the keys would only be the unit that their times were rounded to.
        let finest = (8.0 * densest).clamp(120.0, FASTEST_KEYS) * seconds * 1.001;
        let fewest = ((0.9 * densest * seconds) as u32).max(1);
        // The search takes time in proportion to the keys, however long they last.
        let counts = (fewest..=(finest as u32).max(1)).take((1 << 15) + 16 * times.len());
        let found = counts.map(f64::from).find(has_every_key);
        let rate = match found.map(|steps| steps / seconds) {
            Some(rate) if rate > BAKED_RATE - 0.01 => rate,
            Some(rate) => rate * libm::ceil(USUAL_RATE / rate - 1e-3),
            None => libm::ceil(densest.max(USUAL_RATE) * seconds - 1e-3).max(1.0) / seconds,
        };
        let is_whole = (rate - libm::round(rate)).abs() * seconds <= 5e-4 + rounding * rate / 2.0;
        (if is_whole { libm::round(rate) } else { rate }, found.is_some())
    }

    /// Whether frames at `rate` are within `allowed` of `track`, at its keys and between them all.
    fn is_followed(&self, track: &KeyTrack, rate: f64, allowed: f64) -> bool {
        let [mut before, mut after, mut exact] = [(); 3].map(|()| vec![0.0; track.width()]);
        let keys = track.times().iter().filter(|time| (self.start..self.end).contains(time));
        let halves = (1..self.frame_count(rate)).map(|frame| frame as f64 - 0.5);
        keys.map(|time| (time - self.start) * rate).chain(halves).all(|position| {
            let frame = libm::floor(position);
            track.evaluate(self.time_of(track, frame, rate), &mut before);
            track.evaluate(self.time_of(track, frame + 1.0, rate), &mut after);
            track.evaluate(self.start + position / rate, &mut exact);
            let is_held = track.interpolation == Interpolation::Step;
            let share = if is_held { 0.0 } else { position - frame };
            if let Target::Rotation(_) = track.target() {
                let [before, after, exact]: [math::Quat; 3] =
                    [&before, &after, &exact].map(|q| core::array::from_fn(|i| q[i].into()));
                let near =
                    |q: math::Quat, share: f64| q.map(|x| x * share.copysign(math::dot(q, exact)));
                let mixed = math::sum(near(before, 1.0 - share), near(after, share));
                return math::length(math::difference(math::normalised(mixed), exact)) <= allowed;
            }
            (0..exact.len()).all(|part| {
                let [before, after, exact] = [&before, &after, &exact].map(|v| f64::from(v[part]));
                let size = if let Target::Curve(_) = track.target() { exact.abs() } else { 0.0 };
                (before + share * (after - before) - exact).abs() <= allowed * size.max(1.0)
            })
        })
    }
}
