//! Allocating, releasing, compacting and evaluating.

use blendlane::Mode::{Absolute, Additive, Override, Relative};
use blendlane::Weights::{PerBatch, PerInput, Uniform};
use blendlane::{Blender, Discrete, Error, MAX_CHANNELS};

use crate::common::{assert_refused, assert_wrong_length};
use crate::{assert_stale, results};

const FULL: Error = Error::TooMany { what: "channels", count: 65_536, limit: 65_535 };

#[test]
fn there_is_no_65_536th_channel() {
    let mut blender = Blender::<f32>::new();
    let channels = blender.allocate_many(&vec![1.0; MAX_CHANNELS - 1]).unwrap();
    assert_eq!(blender.allocate_many(&[0.0; 2]), Err(FULL));
    assert_eq!(blender.allocate_property([0.0f32; 2]), Err(FULL));
    let last = blender.allocate(2.0).unwrap();
    assert_refused(blender.allocate(0.0), FULL, "65536 channels are too many: the limit is 65535");

    blender.add(Additive, last, 3.0, 1.0).unwrap();
    blender.release(channels[7]).unwrap();
    assert_eq!(blender.allocate(4.0).unwrap().index(), 7);
    let out = results(&mut blender);
    assert_eq!((out.len(), out[6], out[7], out[65_534]), (65_535, 1.0, 4.0, 5.0));
}

#[test]
fn a_released_place_is_zero_and_is_reused_without_its_inputs() {
    let mut blender = Blender::<f32>::new();
    let channels = blender.allocate_many(&[1.0, 2.0, 3.0]).unwrap();
    let track = blender.add_track(Additive, &channels, &[10.0; 3], Uniform(1.0)).unwrap();
    blender.release(channels[1]).unwrap();
    assert_eq!(results(&mut blender), [11.0, 0.0, 13.0]);

    assert_eq!(blender.allocate(5.0).unwrap().index(), 1);
    blender.set_track_values(track, &[20.0; 3]).unwrap();
    blender.set_track_weights(track, PerBatch(&[2.0])).unwrap();
    assert_eq!(results(&mut blender), [41.0, 5.0, 43.0]);
    assert_stale(blender.track_input(track, 1), "index");
}

#[test]
fn compacting_keeps_places_and_handles() {
    let mut blender = Blender::<f32>::new();
    let channels = blender.allocate_many(&[1.0; 40]).unwrap();
    let input = blender.add(Absolute, channels[2], 7.0, 1.0).unwrap();
    for &channel in channels.iter().filter(|channel| channel.index() != 2) {
        blender.release(channel).unwrap();
    }
    assert_eq!(blender.channel_count(), 40);
    blender.compact();
    assert_eq!(results(&mut blender), [0.0, 0.0, 7.0]);
    blender.set_value(input, 8.0).unwrap();
    assert_eq!(results(&mut blender), [0.0, 0.0, 8.0]);

    blender.release(channels[2]).unwrap();
    blender.compact();
    assert_eq!(results(&mut blender), [0f32; 0]);
    blender.allocate_many(&[1.0; 40]).unwrap();
    assert_stale(blender.initial(channels[39]), "channel");
    assert_stale(blender.value(input), "input");
}

#[test]
fn a_new_input_comes_last_even_in_the_room_of_an_old_one() {
    let mut blender = Blender::<f32>::new();
    let channel = blender.allocate(0.0).unwrap();
    let first = blender.add(Override, channel, 1.0, 1.0).unwrap();
    blender.add(Override, channel, 2.0, 1.0).unwrap();
    blender.remove(first).unwrap();
    blender.add(Override, channel, 3.0, 1.0).unwrap();
    assert_eq!(results(&mut blender), [3.0]);
}

#[test]
fn a_host_that_skips_idle_frames_misses_no_change() {
    #[track_caller]
    fn assert_one_frame_of_work(blender: &mut Blender<f32>, expected: &[f32]) {
        assert!(blender.has_work());
        assert_eq!(results(blender), expected);
        assert!(!blender.has_work());
    }
    let blender = &mut Blender::<f32>::new();
    assert!(!blender.has_work());
    let channel = blender.allocate(1.0).unwrap();
    assert_wrong_length(blender.evaluate(&mut []), "out", 1, 0);
    assert_one_frame_of_work(blender, &[1.0]);
    blender.set_initial(channel, 2.0).unwrap();
    assert_one_frame_of_work(blender, &[2.0]);

    let input = blender.add(Absolute, channel, 5.0, 1.0).unwrap();
    assert_eq!(results(blender), [5.0]);
    assert!(blender.has_work());
    blender.remove(input).unwrap();
    assert_one_frame_of_work(blender, &[2.0]);

    let track = blender.add_track(Absolute, &[channel], &[5.0], Uniform(1.0)).unwrap();
    assert_eq!(results(blender), [5.0]);
    blender.remove_track(track).unwrap();
    assert_one_frame_of_work(blender, &[2.0]);

    let property = blender.allocate_property([3.0f32]).unwrap();
    assert_one_frame_of_work(blender, &[2.0, 3.0]);
    blender.set_property_initial(property, [4.0]).unwrap();
    assert_one_frame_of_work(blender, &[2.0, 4.0]);
    blender.release(channel).unwrap();
    blender.release_property(property).unwrap();
    assert!(!blender.has_work());
}

#[test]
fn slices_of_the_wrong_length_change_nothing() {
    let mut blender = Blender::<f32>::new();
    let both = blender.allocate_many(&[0.0; 2]).unwrap();
    let track = blender.add_track(Absolute, &both, &[1.0, 2.0], Uniform(1.0)).unwrap();
    let three = [9.0; 3];
    assert_wrong_length(blender.add_track(Additive, &both, &three, Uniform(1.0)), "values", 2, 3);
    assert_wrong_length(
        blender.add_track(Additive, &both, &three[1..], PerInput(&three)),
        "weights",
        2,
        3,
    );
    assert_wrong_length(blender.set_track_values(track, &three), "values", 2, 3);
    assert_wrong_length(blender.set_track_weights(track, PerInput(&three)), "weights", 2, 3);
    assert_wrong_length(blender.set_track_weights(track, PerBatch(&three)), "weights", 1, 3);
    assert_refused(
        blender.track_input(track, 2),
        Error::OutOfRange { argument: "index", index: 2, count: 2 },
        "`index` is 2, but must be below 2",
    );
    let mut out = three;
    assert_wrong_length(blender.evaluate(&mut out), "out", 2, 3);
    assert_eq!((out, blender.input_count(), results(&mut blender)), (three, 2, vec![1.0, 2.0]));
}

#[test]
fn discrete_inputs_cannot_be_relative_or_additive() {
    let mut blender = Blender::<Discrete>::new();
    let property = blender.allocate_property([4u32]).unwrap();
    let channel = property.channels().next().unwrap();
    for mode in [Relative, Additive] {
        let refusals = [
            blender.add(mode, channel, 1, 1.0).err(),
            blender.add_track(mode, &[channel], &[1], Uniform(1.0)).err(),
            blender
                .add_property_track(mode, property, [1], 1.0, blendlane::blender::Fields::ALL)
                .err(),
        ];
        assert_eq!(refusals, [Some(Error::UnsupportedMode { mode }); 3]);
    }
    assert_eq!((blender.input_count(), results(&mut blender)), (0, vec![4]));
}

#[test]
fn an_empty_track_lives_until_it_is_removed() {
    let mut blender = Blender::<f32>::new();
    assert_eq!(blender.allocate_many(&[]), Ok(Vec::new()));
    let track = blender.add_track(Absolute, &[], &[], Uniform(1.0)).unwrap();
    blender.compact();
    blender.set_track_values(track, &[]).unwrap();
    blender.remove_track(track).unwrap();
    assert_stale(blender.remove_track(track), "track");
}

#[test]
fn an_empty_track_outlives_the_inputs_that_were_added_before_it() {
    let mut blender = Blender::<f32>::new();
    let channel = blender.allocate(2.0).unwrap();
    let earlier = blender.add(Absolute, channel, 5.0, 1.0).unwrap();
    let track = blender.add_track(Absolute, &[], &[], Uniform(1.0)).unwrap();
    blender.remove(earlier).unwrap();
    assert_eq!(results(&mut blender), [2.0]); // This frame shortens the column.

    blender.set_track_values(track, &[]).unwrap();
    blender.write_tracks(&[track], &[]).unwrap();
    blender.set_track_weights(track, Uniform(0.5)).unwrap();
    blender.set_level(track, 1).unwrap();
    blender.remove_track(track).unwrap();
    assert_eq!(results(&mut blender), [2.0]);
}

#[test]
fn free_channels_that_lie_apart_are_no_room_for_a_run() {
    let mut blender = Blender::<f32>::new();
    let channels = blender.allocate_many(&vec![0.0; 65_535]).unwrap();
    for place in [1, 3] {
        blender.release(channels[place]).unwrap();
    }
    assert_eq!(blender.allocate_many(&[0.0; 2]), Err(Error::NoRoom { count: 2 }));
    assert_eq!(blender.allocate_many(&[0.0; 3]), Err(FULL));
}
