//! Stale, foreign and forged handles are refused by every method, and change nothing.

use blendlane::Mode::{Absolute, Additive};
use blendlane::Weights::Uniform;
use blendlane::blender::{Channel, Fields, Input, Property, PropertyTrack, Track};
use blendlane::{Blender, Error};

use crate::common::assert_refused;
use crate::results;

#[derive(Clone, Copy)]
struct Handles {
    channel: Channel,
    input: Input,
    property: Property<[f32; 2]>,
    track: PropertyTrack<[f32; 2]>,
}

const RESULTS: [f32; 3] = [3.0, 5.0, 6.0];

fn fill(blender: &mut Blender<f32>) -> Handles {
    let channel = blender.allocate(1.0).unwrap();
    let input = blender.add(Additive, channel, 2.0, 1.0).unwrap();
    let property = blender.allocate_property([0.0; 2]).unwrap();
    let track =
        blender.add_property_track(Absolute, property, [5.0, 6.0], 1.0, Fields::ALL).unwrap();
    Handles { channel, input, property, track }
}

/// Calls every method that takes a handle, and expects `refusal` of its argument's name.
fn assert_all_refused(
    blender: &mut Blender<f32>,
    bad: Handles,
    refusal: fn(&'static str) -> Error,
) {
    let Handles { channel, input, property, track } = bad;
    let before = (blender.input_count(), results(blender));
    let outcomes = [
        ("channel", blender.initial(channel).err()),
        ("channel", blender.set_initial(channel, 9.0).err()),
        ("channel", blender.add(Additive, channel, 9.0, 1.0).err()),
        ("channel", blender.release(channel).err()),
        ("input", blender.value(input).err()),
        ("input", blender.weight(input).err()),
        ("input", blender.set_value(input, 9.0).err()),
        ("input", blender.set_weight(input, 9.0).err()),
        ("input", blender.solve(input, 9.0).err()),
        ("input", blender.level(input).err()),
        ("input", blender.set_level(input, 9).err()),
        ("track", blender.set_level(track, 9).err()),
        ("input", blender.remove(input).err()),
        ("track", blender.track_input(track, 0).err()),
        ("track", blender.set_track_values(track, &[9.0; 2]).err()),
        ("track", blender.set_track_weights(track, Uniform(0.0)).err()),
        ("track", blender.set_property_track(track, [9.0f32; 2]).err()),
        ("track", blender.remove_track(track).err()),
        ("property", blender.read_property(property, &RESULTS).err()),
        ("property", blender.set_property_initial(property, [9.0; 2]).err()),
        (
            "property",
            blender.add_property_track(Additive, property, [9.0; 2], 1.0, Fields::ALL).err(),
        ),
        ("property", blender.release_property(property).err()),
    ];
    for (call, (argument, outcome)) in outcomes.into_iter().enumerate() {
        assert_eq!(outcome, Some(refusal(argument)), "call {call}");
    }
    let in_slice = blender.add_track(Additive, &[channel], &[9.0], Uniform(1.0)).unwrap_err();
    assert_eq!(in_slice.to_string(), refusal("channels[0]").to_string());
    assert_eq!((blender.input_count(), results(blender)), before);
}

#[test]
fn a_stale_handle_never_reaches_a_reused_slot() {
    let (mut blender, mut generations) = (Blender::new(), Vec::new());
    // More than a small counter per slot could tell apart.
    for generation in 0..300 {
        let handles = fill(&mut blender);
        assert_eq!(results(&mut blender), RESULTS);
        for &old in generations.first().into_iter().chain(generations.last()) {
            assert_all_refused(&mut blender, old, |argument| Error::StaleHandle {
                argument,
                position: None,
            });
        }
        blender.release(handles.channel).unwrap();
        blender.release_property(handles.property).unwrap();
        if generation % 3 == 0 {
            blender.compact();
        }
        assert_all_refused(&mut blender, handles, |argument| Error::StaleHandle {
            argument,
            position: None,
        });
        generations.push(handles);
    }
}

#[test]
fn a_handle_from_a_twin_or_a_dropped_blender_is_foreign() {
    let orphans = fill(&mut Blender::new());
    let (mut blender, mut twin) = (Blender::new(), Blender::new());
    fill(&mut blender);
    for foreign in [orphans, fill(&mut twin)] {
        assert_all_refused(&mut blender, foreign, |argument| Error::ForeignHandle {
            argument,
            position: None,
        });
    }
    assert_refused(
        blender.release(orphans.channel),
        Error::ForeignHandle { argument: "channel", position: None },
        "`channel` comes from another blender, group or rig",
    );
}

#[test]
fn one_bad_channel_refuses_a_whole_track() {
    let mut blender = Blender::<f32>::new();
    let channels = blender.allocate_many(&[1.0; 40]).unwrap();
    blender.release(channels[39]).unwrap();
    let refusal = blender.add_track(Additive, &channels, &[1.0; 40], Uniform(1.0));
    assert_eq!(refusal, Err(Error::StaleHandle { argument: "channels", position: Some(39) }));
    assert_eq!((blender.input_count(), results(&mut blender)[0]), (0, 1.0));
}

#[test]
fn a_handle_survives_as_plain_numbers() {
    let Handles { channel, input, track, .. } = fill(&mut Blender::new());
    assert_eq!(Channel::from_bits(channel.to_bits()), channel);
    assert_eq!(Input::from_bits(input.to_bits()), input);
    assert_eq!(Track::from_bits(Track::from(track).to_bits()), track.into());
}

#[test]
fn forged_bits_reach_nothing_but_what_was_issued() {
    let mut blender = Blender::new();
    let released = fill(&mut blender);
    let Handles { channel, input, property, track } = fill(&mut blender);
    blender.release(released.channel).unwrap();
    blender.release_property(released.property).unwrap();
    let channels: Vec<_> = property.channels().chain([channel]).map(Channel::to_bits).collect();
    let inputs = [Ok(input), blender.track_input(track, 0), blender.track_input(track, 1)]
        .map(|input| input.unwrap().to_bits());
    // A lone input is a track of one.
    let tracks = [Track::from(track).to_bits(), input.to_bits()];

    let flip = |mut bits: [u64; 2], bit: usize| {
        bits[bit / 64] ^= 1 << (bit % 64);
        bits
    };
    let known = [released.channel.to_bits(), released.input.to_bits(), [0; 2], [u64::MAX; 2]];
    for &bits in known.iter().chain(&channels).chain(&inputs) {
        let twice = (0..128).flat_map(|a| (0..=a).map(move |b| flip(flip(bits, a), b)));
        for forged in (0..128).map(|bit| flip(bits, bit)).chain(twice) {
            let accepted = [
                blender.initial(Channel::from_bits(forged)).is_ok(),
                blender.value(Input::from_bits(forged)).is_ok(),
                blender.set_track_weights(Track::from_bits(forged), Uniform(1.0)).is_ok(),
            ];
            let issued = [&channels[..], &inputs, &tracks].map(|issued| issued.contains(&forged));
            assert_eq!(accepted, issued, "{forged:x?}");
        }
    }
}
