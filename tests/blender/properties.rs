//! Plain structs bound to consecutive channels.

use blendlane::Mode::{Absolute, Additive};
use blendlane::blender::Fields;
use blendlane::{Blender, Error, Rotation};
use bytemuck::{Pod, Zeroable};

use crate::common::quat::{Z, about, assert_same_rotation};
use crate::common::{assert_refused, assert_wrong_length};
use crate::{assert_stale, results};

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Light {
    colour: [f32; 3],
    intensity: f32,
}
blendlane::made_of!(f32: Light { colour, intensity });

const DIM: Light = Light { colour: [0.0; 3], intensity: 2.0 };
const RED: Light = Light { colour: [1.0, 0.0, 0.0], intensity: 10.0 };

#[test]
fn a_struct_is_blended_and_read_back_at_any_place() {
    for before in 0..20 {
        let mut blender = Blender::<f32>::new();
        blender.allocate_many(&vec![7.0; before]).unwrap();
        let light = blender.allocate_property(DIM).unwrap();
        assert!(light.channels().map(|channel| channel.index()).eq(before..before + 4));
        blender.add_property_track(Absolute, light, RED, 0.25, Fields::ALL).unwrap();
        let out = results(&mut blender);
        let expected = Light { colour: [0.25, 0.0, 0.0], intensity: 4.0 };
        assert_eq!(blender.read_property(light, &out), Ok(expected));
    }
}

#[test]
fn a_track_leaves_the_fields_that_it_does_not_drive() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for bits in
        [0, 1, 1 << 63, u64::MAX, 0xffff << 11].into_iter().chain([(); 8].map(|()| rng.u64(..)))
    {
        let mut blender = Blender::<f64>::new();
        blender.allocate_many(&[0.0; 5]).unwrap();
        let property = blender.allocate_property([-1.0; 64]).unwrap();
        let fields = Fields::from_bits(bits);
        let track =
            blender.add_property_track(Absolute, property, [f64::NAN; 64], 0.0, fields).unwrap();
        assert_eq!(blender.input_count(), bits.count_ones() as usize);
        let values: [f64; 64] = std::array::from_fn(|field| field as f64);
        let expected = std::array::from_fn(|i| if bits >> i & 1 == 1 { values[i] } else { -1.0 });
        for _ in 0..2 {
            blender.set_property_track(track, values).unwrap();
            blender.set_track_weights(track, blendlane::Weights::Uniform(1.0)).unwrap();
            let out = results(&mut blender);
            assert_eq!(blender.read_property(property, &out), Ok(expected));
            blender.compact();
        }
    }
}

#[test]
fn sets_of_fields_join() {
    assert_eq!(Fields::range(0..2) | Fields::only(4), Fields::from_bits(0b10011));
}

#[test]
fn fields_can_be_rotations() {
    let mut blender = Blender::<Rotation>::new();
    let eyes = blender.allocate_property([about(Z, 0.0); 2]).unwrap();
    blender.add_property_track(Absolute, eyes, [about(Z, 90.0); 2], 0.5, Fields::only(1)).unwrap();
    let out = results(&mut blender);
    let [left, right] = blender.read_property(eyes, &out).unwrap();
    assert_eq!(left, about(Z, 0.0));
    assert_same_rotation(right, about(Z, 45.0), 1e-6);
}

#[test]
fn a_property_has_at_most_64_fields() {
    let mut blender = Blender::<f32>::new();
    assert_refused(
        blender.allocate_property([0.0f32; 65]),
        Error::TooMany { what: "fields", count: 65, limit: 64 },
        "65 fields are too many: the limit is 64",
    );
    assert_eq!(blender.channel_count(), 0);
}

#[test]
fn a_type_aligned_for_simd_is_taken() {
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C, align(16))]
    struct Vector([f32; 4]);
    blendlane::made_of!(f32: Vector { 0 });

    let mut blender = Blender::<f32>::new();
    blender.allocate(0.0).unwrap();
    let vector = blender.allocate_property(Vector([1.0, 2.0, 3.0, 4.0])).unwrap();
    let out = results(&mut blender);
    assert_eq!(blender.read_property(vector, &out), Ok(Vector([1.0, 2.0, 3.0, 4.0])));
}

#[test]
fn bad_fields_and_sizes_change_nothing() {
    let mut blender = Blender::<f32>::new();
    let light = blender.allocate_property(DIM).unwrap();
    let track = blender.add_property_track(Absolute, light, RED, 1.0, Fields::ALL).unwrap();
    let missing = [
        (Fields::only(4), 4),
        (Fields::only(0) | Fields::range(2..100), 99),
        (Fields::from_bits(0b100001), 5),
    ];
    for (fields, index) in missing {
        assert_refused(
            blender.add_property_track(Additive, light, RED, 1.0, fields),
            Error::OutOfRange { argument: "fields", index, count: 4 },
            &format!("`fields` is {index}, but must be below 4"),
        );
    }
    assert_wrong_length(blender.set_track_values(track, &[0.0; 3]), "values", 4, 3);
    assert_wrong_length(blender.read_property(light, &[0.0; 3]), "results", 4, 3);
    assert_eq!(results(&mut blender), [1.0, 0.0, 0.0, 10.0]);
}

#[test]
fn a_property_that_has_lost_a_field_is_stale_as_a_whole() {
    let mut blender = Blender::<f32>::new();
    let light = blender.allocate_property(RED).unwrap();
    blender.release(light.channels().last().unwrap()).unwrap();
    blender.allocate(5.0).unwrap();
    assert_stale(blender.set_property_initial(light, DIM), "property");
    assert_stale(blender.release_property(light), "property");
    assert_eq!(results(&mut blender), [1.0, 0.0, 0.0, 5.0]);
}
