//! A steady frame allocates nothing, and churn does not pile up memory.

use std::collections::VecDeque;

use allocation_counter::measure;
use blendlane::Weights::{PerInput, Uniform};
use blendlane::{Backend, Blender, Mode};
use fastrand::Rng;

use crate::common::allocations::allocations_in;
use crate::common::kinds::{Tested, pick};
use crate::results;

fn a_steady_frame_allocates_nothing<K: Tested>() {
    let values = K::values(&mut Rng::with_seed(1), 300, 0.0);
    for backend in Backend::available() {
        let mut blender = Blender::<K>::new();
        blender.set_backend(backend).unwrap();
        let channels = blender.allocate_many(&values).unwrap();
        let input = blender.add(Mode::Absolute, channels[5], values[0], 0.5).unwrap();
        let add = |&mode| blender.add_track(mode, &channels, &values, Uniform(0.5)).unwrap();
        let tracks: Vec<_> = K::MODES.iter().map(add).collect();
        blender.set_level_weight(0, 1.0).unwrap();
        let mut out = results(&mut blender);
        let allocations = allocations_in(|| {
            for frame in 0..20 {
                for &track in &tracks {
                    blender.set_track_values(track, &values).unwrap();
                    let weights = [Uniform(0.25), PerInput(&[0.75; 300])][frame % 2];
                    blender.set_track_weights(track, weights).unwrap();
                }
                blender.write_tracks(&tracks[..1], &values).unwrap();
                blender.write_column(Mode::Override, &values).unwrap();
                blender.write_column_weights(Mode::Override, Uniform(0.5)).unwrap();
                blender.set_level_weight(0, frame as f32 / 10.0).unwrap();
                blender.set_value(input, values[frame]).unwrap();
                blender.set_weight(input, frame as f32).unwrap();
                blender.set_initial(channels[frame], values[0]).unwrap();
                blender.evaluate(&mut out).unwrap();
            }
        });
        assert_eq!(allocations, 0, "{backend}");
    }
}

for_every_kind!(a_steady_frame_allocates_nothing);

#[derive(Clone, Copy, Debug)]
enum Churn {
    /// The oldest track goes, from under all the later ones.
    Oldest,
    Random,
    /// Tracks go with their channels.
    Channels,
}

/// The most bytes in use while 20 tracks are replaced `edits` times.
fn peak_bytes(churn: Churn, edits: usize, evaluating: bool) -> u64 {
    let work = || {
        let (rng, mut blender) = (&mut Rng::with_seed(1), Blender::<f32>::new());
        let (shared, mut live) = (blender.allocate_many(&[0.0; 64]).unwrap(), VecDeque::new());
        for edit in 0..edits {
            let (first, length) = (rng.usize(..24), rng.usize(1..40));
            let own = match churn {
                Churn::Channels => blender.allocate_many(&[0.0; 40][..length]).unwrap(),
                _ => Vec::new(),
            };
            let channels = if own.is_empty() { &shared[first..][..length] } else { &own };
            let mode = pick(rng, Mode::ALL);
            let track = blender.add_track(mode, channels, &[1.0; 40][..length], Uniform(0.5));
            live.push_back((track.unwrap(), own));
            if live.len() > 20 {
                let leaving = if matches!(churn, Churn::Oldest) { 0 } else { rng.usize(..20) };
                let (track, own) = live.remove(leaving).unwrap();
                if own.is_empty() {
                    blender.remove_track(track).unwrap();
                }
                own.into_iter().for_each(|channel| blender.release(channel).unwrap());
            }
            if evaluating && edit % 8 == 0 {
                results(&mut blender);
            }
        }
    };
    measure(work).bytes_max
}

#[test]
fn memory_stays_bounded_under_long_churn() {
    for churn in [Churn::Oldest, Churn::Random, Churn::Channels] {
        for evaluating in [true, false] {
            let [short, long] = [2_500, 12_500].map(|edits| peak_bytes(churn, edits, evaluating));
            assert!(long < 2 * short && long < 1 << 20, "{churn:?}: {short}, then {long} bytes");
        }
    }
}

#[test]
fn compacting_gives_memory_back() {
    let mut blender = Blender::<f32>::new();
    let kept = blender.allocate(1.0).unwrap();
    blender.add(Mode::Additive, kept, 1.0, 1.0).unwrap();
    let held = measure(|| {
        let channels = blender.allocate_many(&[0.0; 5000]).unwrap();
        for &channel in &channels {
            blender.add(Mode::Absolute, channel, 1.0, 1.0).unwrap();
        }
        results(&mut blender);
        channels.into_iter().for_each(|channel| blender.release(channel).unwrap());
        blender.compact();
    });
    assert!(held.bytes_max > 200_000 && held.bytes_current < 2_000, "{held:?}");
    assert_eq!(results(&mut blender), [2.0]);
}

#[test]
fn the_frames_that_close_holes_allocate_nothing() {
    let mut blender = Blender::<f32>::new();
    let channels = blender.allocate_many(&[0.0; 64]).unwrap();
    let add = |at: usize| {
        let input = blender.add(Mode::Additive, channels[at % 64], 1.0, 1.0).unwrap();
        blender.set_level(input, (at / 1600 % 2) as i32).unwrap();
        input
    };
    let inputs: Vec<_> = (0..6400).map(add).collect();
    let mut out = results(&mut blender);
    inputs[..128].iter().for_each(|&input| blender.remove(input).unwrap());
    let allocations = allocations_in(|| {
        for _ in 0..30 {
            blender.evaluate(&mut out).unwrap();
            assert_eq!(out, [98.0; 64]);
        }
    });
    assert_eq!(allocations, 0);
    // The closed holes are room for new inputs.
    let add = |&channel| blender.add(Mode::Additive, channel, 1.0, 1.0).unwrap();
    assert_eq!(allocations_in(|| channels.iter().cycle().take(128).map(add).for_each(drop)), 0);
}

#[test]
fn constant_undo_takes_no_more_and_more_memory() {
    let held_after = |rounds: usize| {
        let mut kept = None;
        let work = || {
            let (rng, mut blender) = (&mut Rng::with_seed(1), Blender::<f32>::new());
            let channels = blender.allocate_many(&[0.0; 900]).unwrap();
            let add = |blender: &mut Blender<f32>, rng: &mut Rng| {
                let (mode, first) = (pick(rng, Mode::ALL), rng.usize(..890));
                let track =
                    blender.add_track(mode, &channels[first..][..9], &[1.0; 9], Uniform(0.5));
                blender.set_level(track.unwrap(), rng.i32(..).rem_euclid(3)).unwrap();
                track.unwrap()
            };
            let tracks: Vec<_> = (0..400).map(|_| add(&mut blender, rng)).collect();
            let undo = blender.clone();
            for _ in 0..rounds {
                blender.remove_track(pick(rng, &tracks)).unwrap();
                add(&mut blender, rng);
                blender.release(pick(rng, &channels)).unwrap();
                results(&mut blender);
                blender.clone_from(&undo);
            }
            kept = Some(blender);
        };
        measure(work).bytes_current
    };
    assert_eq!(held_after(100), held_after(600));
}

#[test]
fn compacting_frees_the_slots_below_the_last_input() {
    let mut blender = Blender::<f32>::new();
    let channels = blender.allocate_many(&[1.0; 20]).unwrap();
    let mut last = None;
    let held = measure(|| {
        let add = |at: usize| blender.add(Mode::Additive, channels[at % 20], 1.0, 1.0).unwrap();
        let mut inputs: Vec<_> = (0..200_000).map(add).collect();
        last = inputs.pop();
        inputs.into_iter().for_each(|input| blender.remove(input).unwrap());
        blender.compact();
    });
    assert!(held.bytes_current < 5_000, "{held:?}");
    blender.set_value(last.unwrap(), 2.0).unwrap();
    assert_eq!(results(&mut blender)[18..], [1.0, 3.0]);
}

#[test]
fn no_edit_allocates_for_the_whole_blender() {
    let (rng, mut blender) = (&mut Rng::with_seed(1), Blender::<f32>::new());
    let channels = blender.allocate_many(&[0.0; 9000]).unwrap();
    let add = |blender: &mut Blender<f32>, number: usize, rng: &mut Rng| {
        let (mode, channels) = (pick(rng, Mode::ALL), &channels[number % 1000 * 9..][..9]);
        blender.add_track(mode, channels, &[1.0; 9], Uniform(0.5)).unwrap()
    };
    let mut tracks: Vec<_> = (0..4000).map(|number| add(&mut blender, number, rng)).collect();
    let mut out = results(&mut blender);
    for frame in 0..10_000 {
        let allocated = measure(|| {
            let number = rng.usize(..tracks.len());
            blender.remove_track(tracks[number]).unwrap();
            tracks[number] = add(&mut blender, number, rng);
            if frame % 50 == 0 {
                blender.evaluate(&mut out).unwrap();
            }
        });
        // The columns alone take 360 KB.
        assert!(allocated.bytes_total < 100_000, "{allocated:?}");
    }
}
