//! Writing many tracks in one call.

use blendlane::Mode::Additive;
use blendlane::Weights::Uniform;
use blendlane::blender::Track;
use blendlane::{Backend, Blender, Error};

use crate::common::assert_wrong_length;
use crate::results;

/// `count` tracks of three channels each, side by side, whose values are 1.
fn tracks_of_three(count: usize) -> (Blender<f32>, Vec<Track>) {
    let mut blender = Blender::new();
    let channels = blender.allocate_many(&vec![0.0; 3 * count]).unwrap();
    let add = |channels| blender.add_track(Additive, channels, &[1.0; 3], Uniform(1.0)).unwrap();
    let tracks = channels.chunks(3).map(add).collect();
    (blender, tracks)
}

#[test]
fn every_value_reaches_its_input_however_many_tracks_there_are() {
    for count in [0, 1, 511, 512, 513, 1500] {
        let (mut blender, tracks) = tracks_of_three(count);
        for (offset, backend) in Backend::available().enumerate() {
            let values: Vec<f32> = (offset..offset + 3 * count).map(|at| at as f32).collect();
            blender.set_backend(backend).unwrap();
            blender.write_tracks(&tracks, &values).unwrap();
            assert_eq!(results(&mut blender), values, "{backend}");
        }
    }
}

#[test]
fn a_bad_handle_anywhere_is_named_and_nothing_is_written() {
    let (mut blender, mut tracks) = tracks_of_three(601);
    let (stale, foreign) = (tracks.pop().unwrap(), tracks_of_three(1).1[0]);
    blender.remove_track(stale).unwrap();
    let before = results(&mut blender);
    for place in [0, 300, 599] {
        let mut write = |bad| {
            let mut tracks = tracks.clone();
            tracks[place] = bad;
            blender.write_tracks(&tracks, &[9.0; 1800]).unwrap_err()
        };
        let (stale, foreign) = (write(stale), write(foreign));
        assert!(matches!(stale, Error::StaleHandle { position, .. } if position == Some(place)));
        assert!(
            matches!(foreign, Error::ForeignHandle { position, .. } if position == Some(place))
        );
        let gone = format!("`tracks[{place}]` names something that has been removed or released");
        assert_eq!(stale.to_string(), gone);
        assert_eq!(
            foreign.to_string(),
            format!("`tracks[{place}]` comes from another blender, group or rig")
        );
    }
    for length in [0, 1799, 1801] {
        let values = vec![9.0; length];
        assert_wrong_length(blender.write_tracks(&tracks, &values), "values", 1800, length);
    }
    assert_eq!(results(&mut blender), before);
}

#[test]
fn tracks_that_outlive_most_others_are_still_written() {
    let (mut blender, mut tracks) = tracks_of_three(100);
    let kept = [tracks.remove(99), tracks.remove(50)];
    tracks.into_iter().for_each(|track| blender.remove_track(track).unwrap());
    blender.compact();
    // New tracks come to fill the slots around the two old ones.
    for round in 0..120 {
        blender.write_tracks(&kept, &[round as f32; 6]).unwrap();
        let out = results(&mut blender);
        assert_eq!([out[150], out[299], out[0]], [round as f32, round as f32, 0.0]);
        blender.add_track(Additive, &[], &[], Uniform(1.0)).unwrap();
    }
}
