//! Writing all the inputs of a mode in one call.

use blendlane::Blender;
use blendlane::Mode::{Absolute, Additive, Override};
use blendlane::Weights::{PerBatch, PerInput, Uniform};
use blendlane::blender::Fields;

use crate::common::assert_wrong_length;
use crate::results;

#[test]
fn a_column_holds_the_live_inputs_of_every_level_in_the_order_of_adding() {
    let mut blender = Blender::<f32>::new();
    let point = blender.allocate_property([0.0; 3]).unwrap();
    let others = blender.allocate_many(&[0.0; 3]).unwrap();
    let track = blender.add_track(Additive, &others, &[0.0; 3], Uniform(1.0)).unwrap();
    let gone = blender.add(Additive, others[0], 0.0, 1.0).unwrap();
    let outer = Fields::only(0) | Fields::only(2);
    blender.add_property_track(Additive, point, [0.0; 3], 1.0, outer).unwrap();
    blender.set_level(track, 7).unwrap();
    blender.remove(gone).unwrap();
    blender.release(others[1]).unwrap();

    assert_eq!([Absolute, Additive].map(|mode| blender.column_len(mode)), [0, 4]);
    blender.write_column(Additive, &[1.0, 2.0, 3.0, 4.0]).unwrap();
    assert_eq!(results(&mut blender), [3.0, 0.0, 4.0, 1.0, 0.0, 2.0]);
    blender.write_column_weights(Additive, PerInput(&[2.0, 0.0, -1.0, 0.5])).unwrap();
    assert_eq!(results(&mut blender), [-3.0, 0.0, 2.0, 2.0, 0.0, 0.0]);
    blender.write_column_weights(Additive, Uniform(10.0)).unwrap();
    assert_eq!(results(&mut blender), [30.0, 0.0, 40.0, 10.0, 0.0, 20.0]);
}

#[test]
fn a_column_of_the_wrong_length_changes_nothing() {
    let mut blender = Blender::<f32>::new();
    let channels = blender.allocate_many(&[0.0; 2]).unwrap();
    blender.add_track(Absolute, &channels, &[1.0, 2.0], Uniform(1.0)).unwrap();
    assert_wrong_length(blender.write_column(Absolute, &[9.0; 3]), "values", 2, 3);
    assert_wrong_length(blender.write_column(Override, &[9.0]), "values", 0, 1);
    assert_wrong_length(blender.write_column_weights(Absolute, PerInput(&[0.0])), "weights", 2, 1);
    assert_wrong_length(blender.write_column_weights(Absolute, PerBatch(&[])), "weights", 1, 0);
    assert_eq!(results(&mut blender), [1.0, 2.0]);
}

#[test]
fn many_channels_can_be_released_and_reused_between_two_frames() {
    let mut blender = Blender::<f32>::new();
    let mut channels = blender.allocate_many(&[0.0; 500]).unwrap();
    blender.add_track(Additive, &channels, &[1.0; 500], Uniform(1.0)).unwrap();
    for round in [10.0, 100.0] {
        for channel in channels.iter_mut().step_by(2) {
            blender.release(*channel).unwrap();
            *channel = blender.allocate(0.0).unwrap();
            blender.add(Additive, *channel, round, 1.0).unwrap();
        }
    }
    assert_eq!((blender.input_count(), results(&mut blender)), (500, [100.0, 1.0].repeat(250)));
}
