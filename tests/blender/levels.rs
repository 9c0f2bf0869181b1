//! Levels apply from the lowest to the highest, each on the result of the one below.

use blendlane::Mode::{self, Absolute, Additive, Override, Relative};
use blendlane::Weights::Uniform;
use blendlane::{Backend, Blender, Error};

use crate::results;

/// The result of `(level, mode, value, weight)` inputs on an initial value of 0.
fn blend(inputs: &[(i32, Mode, f32, f32)]) -> f32 {
    let mut blender = Blender::<f32>::new();
    let channel = blender.allocate(0.0).unwrap();
    for &(level, mode, value, weight) in inputs {
        let input = blender.add(mode, channel, value, weight).unwrap();
        blender.set_level(input, level).unwrap();
    }
    results(&mut blender)[0]
}

#[test]
fn a_higher_level_hides_fades_or_builds_on_the_lower() {
    let two = (0, Absolute, 2.0, 1.0);
    assert_eq!(blend(&[(100, Absolute, 100.0, 1.0), two, (0, Additive, 1.0, 1.0)]), 100.0);
    assert_eq!(blend(&[two, (100, Absolute, 10.0, 0.25)]), 4.0);
    assert_eq!(blend(&[two, (100, Absolute, 10.0, 1.0), (100, Absolute, 20.0, 1.0)]), 15.0);
    assert_eq!(blend(&[two, (0, Additive, 2.0, 1.0), (100, Override, 7.0, 1.0)]), 7.0);
    assert_eq!(blend(&[two, (100, Relative, 5.0, 1.0)]), 7.0);
    assert_eq!(blend(&[two, (-1, Additive, 5.0, 1.0)]), 2.0);
}

#[test]
fn inputs_keep_the_order_of_adding_whenever_they_reach_a_level() {
    let mut blender = Blender::<f32>::new();
    let channel = blender.allocate(0.0).unwrap();
    let [first, second] = [1.0, 2.0].map(|v| blender.add(Override, channel, v, 1.0).unwrap());
    for (input, level, expected) in
        [(first, 5, 1.0), (first, 0, 2.0), (second, 5, 2.0), (first, 5, 2.0)]
    {
        blender.set_level(input, level).unwrap();
        assert_eq!((blender.level(input), results(&mut blender)), (Ok(level), vec![expected]));
    }
}

#[test]
fn one_input_of_a_track_can_have_its_own_level() {
    for backend in Backend::available() {
        let mut blender = Blender::<f32>::new();
        blender.set_backend(backend).unwrap();
        let channels = blender.allocate_many(&[0.0; 3]).unwrap();
        let [low, high] = [2.0, 4.0]
            .map(|v| blender.add_track(Absolute, &channels, &[v; 3], Uniform(1.0)).unwrap());
        blender.set_level(blender.track_input(high, 1).unwrap(), 1).unwrap();
        blender.write_tracks(&[low, high], &[0.0, 0.0, 0.0, 2.0, 4.0, 6.0]).unwrap();
        assert_eq!(results(&mut blender), [1.0, 4.0, 3.0]);
        blender.set_level(high, -1).unwrap();
        assert_eq!(results(&mut blender), [0.0; 3]);
    }
}

#[test]
fn a_level_takes_memory_only_for_the_channels_that_it_touches() {
    let mut blender = Blender::<f32>::new();
    let channels = blender.allocate_many(&vec![0.0; 65_535]).unwrap();
    let held = allocation_counter::measure(|| {
        for level in 0..1000 {
            let input = blender.add(Additive, channels[65_534], 1.0, 1.0).unwrap();
            blender.set_level(input, level).unwrap();
        }
    });
    assert!(held.bytes_max < 1000 * 2000, "{held:?}");
    assert_eq!(results(&mut blender)[65_533..], [0.0, 1000.0]);
}

#[test]
fn a_shot_fades_as_a_whole() {
    let mut blender = Blender::<f32>::new();
    let channels = blender.allocate_many(&[0.0, 0.1, 0.0]).unwrap();
    let shot = [(Absolute, 0), (Absolute, 0), (Additive, 2)].map(|(mode, channel)| {
        let input = blender.add(mode, channels[channel], 100.0, 1.0).unwrap();
        blender.set_level(input, 100).unwrap();
        input
    });
    blender.add(Absolute, channels[2], 8.0, 1.0).unwrap();
    // The channel between them has no input in the shot, and keeps its bits.
    for (weight, share) in [(0.5, 0.5), (0.375, 0.375), (0.0, 0.0), (-1.0, 0.0), (7.0, 1.0)] {
        blender.set_level_weight(100, weight).unwrap();
        assert_eq!(results(&mut blender), [100.0 * share, 0.1, 8.0 + 100.0 * share]);
        assert_eq!(results(&mut blender.clone()), results(&mut blender));
    }

    blender.set_level_weight(100, 0.25).unwrap();
    assert_eq!(blender.solve(shot[0], 50.0), Ok(300.0));
    let refusal = blender.set_level_weight(100, f32::INFINITY);
    assert_eq!(refusal, Err(Error::NotFinite { argument: "weight", value: f64::INFINITY }));
    blender.compact();
    assert_eq!([100, 5].map(|level| blender.level_weight(level)), [0.25, 1.0]);
    blender.set_level_weight(100, 0.0).unwrap();
    assert_eq!(blender.solve(shot[0], 50.0), Err(Error::NoShare));
}

#[test]
fn a_long_tracks_inputs_can_take_levels_from_the_last_to_the_first() {
    let mut blender = Blender::<f32>::new();
    let channels = blender.allocate_many(&vec![0.0; 60_000]).unwrap();
    blender.add_track(Override, &channels, &vec![2.0; 60_000], Uniform(1.0)).unwrap();
    let track = blender.add_track(Absolute, &channels, &vec![1.0; 60_000], Uniform(1.0)).unwrap();
    for index in (0..60_000).rev() {
        blender.set_level(blender.track_input(track, index).unwrap(), index as i32 % 2).unwrap();
    }
    assert!(results(&mut blender) == [2.0, 1.0].repeat(30_000));
}
