//! Small tracks by letters, and seeded random groups.

use approx::assert_abs_diff_eq;
use blendlane::sync::{ClipId, Event, Group, Track};
use fastrand::Rng;

/// A track whose events are named by letters. Mirroring swaps `L` and `R`.
pub fn track(duration: f64, events: &[(f64, char)]) -> Track {
    let events = events.iter().map(|&(time, name)| {
        let mirrored = match name {
            'L' => 'R',
            'R' => 'L',
            other => other,
        };
        Event::from_hashes(time, name.into(), mirrored.into())
    });
    Track::new(duration, events).unwrap()
}

pub fn group_of<const N: usize>(tracks: [Track; N]) -> (Group, [ClipId; N]) {
    let mut group = Group::new();
    let clips = tracks.map(|track| group.join(&track, false, 0.5).unwrap());
    (group, clips)
}

#[track_caller]
pub fn assert_times<const N: usize>(group: &Group, clips: [ClipId; N], expected: [f64; N]) {
    let times = clips.map(|clip| group.time(clip).unwrap());
    assert_abs_diff_eq!(&times[..], &expected[..], epsilon = 1e-12);
}

pub const CASES: u64 = 400;

pub struct Playing {
    pub id: ClipId,
    pub track: Track,
    pub mirrored: bool,
}

/// A group and its clips. Most clips of a scene repeat one pattern, from any place in it.
pub struct Scene {
    pub rng: Rng,
    pattern: Vec<u64>,
    /// Whether clips may also have no events, or any events at all.
    unruly: bool,
    pub group: Group,
    pub clips: Vec<Playing>,
}

impl Scene {
    pub fn new(seed: u64, unruly: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        let patterns: [&[u64]; 6] =
            [&[0], &[0, 1], &[0, 2, 1, 3], &[0, 1, 0, 2], &[2, 0, 1, 0, 1], &[1, 0, 2, 0, 1, 2, 0]];
        let pattern = rng.choice(patterns).unwrap().to_vec();
        let mut scene = Self { rng, pattern, unruly, group: Group::new(), clips: Vec::new() };
        for _ in 0..scene.rng.usize(1..5) {
            scene.join();
        }
        scene
    }

    /// A scene part-way through play, in which clips may still be catching up.
    pub fn under_way(seed: u64) -> Self {
        let mut scene = Self::new(seed, true);
        for _ in 0..scene.rng.usize(0..4) {
            scene.wander();
            scene.join_or_leave();
        }
        scene
    }

    pub fn weight(&mut self) -> f32 {
        if self.rng.bool() { 0.0 } else { self.rng.f32() }
    }

    pub fn join(&mut self) {
        let (rng, mut hashes) = (&mut self.rng, self.pattern.clone());
        hashes.rotate_left(rng.usize(..self.pattern.len()));
        hashes = hashes.repeat(rng.usize(1..4));
        let duration = 0.5 + 2.0 * rng.f64();
        let slot = duration / hashes.len() as f64;
        let mut events: Vec<(f64, u64)> = (hashes.into_iter().enumerate())
            .map(|(index, hash)| ((index as f64 + 0.6 * rng.f64()) * slot, hash))
            .collect();
        if self.unruly && rng.u8(..3) == 0 {
            // On a coarse grid, events coincide and fall on the clip's ends.
            let event = |rng: &mut Rng| (f64::from(rng.u8(..=8)) / 8.0 * duration, rng.u64(..3));
            events = (0..rng.choice([0, 0, 1, 3, 8]).unwrap()).map(|_| event(rng)).collect();
        }
        let mirrored = rng.bool();
        let events = events.into_iter().map(|(time, hash)| {
            let plain = hash ^ u64::from(mirrored);
            Event::from_hashes(time, plain, plain ^ 1)
        });
        let (track, weight) = (Track::new(duration, events).unwrap(), self.weight());
        let id = self.group.join(&track, mirrored, weight).unwrap();
        self.clips.push(Playing { id, track, mirrored });
    }

    pub fn join_or_leave(&mut self) {
        if self.clips.len() > 1 && self.rng.bool() {
            let clip = self.clips.remove(self.rng.usize(..self.clips.len()));
            self.group.leave(clip.id).unwrap();
        } else {
            self.join();
        }
    }

    pub fn reweigh(&mut self) {
        for index in 0..self.clips.len() {
            let weight = self.weight();
            self.group.set_weight(self.clips[index].id, weight).unwrap();
        }
    }

    pub fn wander(&mut self) {
        self.group.step(self.rng.f64() * 6.0 - 3.0).unwrap();
    }

    pub fn times(&self) -> Vec<f64> {
        self.clips.iter().map(|clip| self.group.unwrapped_time(clip.id).unwrap()).collect()
    }

    #[track_caller]
    pub fn assert_same_times(&self, other: &Group, seed: u64) {
        for Playing { id, track, .. } in &self.clips {
            let apart = (self.group.time(*id).unwrap() - other.time(*id).unwrap()).abs();
            assert!(apart.min(track.duration() - apart) < 1e-6, "seed {seed}: {apart} s apart");
            let unwrapped = [&self.group, other].map(|group| group.unwrapped_time(*id).unwrap());
            assert!((unwrapped[0] - unwrapped[1]).abs() < 1e-3, "seed {seed}: loops differ");
        }
    }

    /// For clips whose events are all marks: each is as far between the same pair of hashes.
    #[track_caller]
    pub fn assert_in_phase(&self, seed: u64) {
        let place = |Playing { id, track, mirrored }: &Playing| {
            let time = self.group.time(*id).unwrap();
            let segment = track.segment_at(time).unwrap();
            let hashes = segment.events().map(|index| track.events()[index].sync_hash(*mirrored));
            (hashes, (time - segment.start()).rem_euclid(track.duration()) / segment.length())
        };
        assert!(self.group.follows_marks() || self.clips.len() == 1, "seed {seed}");
        let first = place(&self.clips[0]);
        for other in self.clips.iter().map(place) {
            assert_eq!(other.0, first.0, "seed {seed}");
            assert!((other.1 - first.1).abs() < 1e-9, "seed {seed}: {other:?} and {first:?}");
        }
    }
}
