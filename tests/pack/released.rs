//! A file of each format version, which every later release must read as it was meant.
//!
//! `blendlane pack builtin:walk builtin:run` wrote each of them. Never write one again.

use approx::assert_abs_diff_eq;
use blendlane::pack::Pack;
use blendlane::pose::{Axis, Matrix, Pose, Wrap};
use blendlane::sync::hash;

use crate::making::describe;

pub const BUILTIN: &[u8] = include_bytes!("builtin-1.blendlane");

#[test]
fn version_1_holds_the_built_in_walk_and_run() {
    holds_the_built_in_walk_and_run(BUILTIN);
}

#[test]
fn version_2_holds_them_too_and_is_written_as_it_was() {
    let bytes = include_bytes!("builtin-2.blendlane");
    holds_the_built_in_walk_and_run(bytes);
    assert!(Pack::from_bytes(bytes).unwrap().to_bytes() == bytes);
}

fn holds_the_built_in_walk_and_run(bytes: &[u8]) {
    let pack = Pack::from_bytes(bytes).unwrap();
    let skeleton = pack.skeleton();
    assert_eq!((skeleton.len(), skeleton.find("LeftToeBase")), (21, Some(4)));
    assert_eq!(pack.clips().len(), 2);
    // The figures are those of the formulas that make the clips.
    for (name, steps, stride, left_down, reach) in
        [("walk", 66, 132.0, 11.0, 42.0), ("run", 42, 224.0, 35.0, 38.0)]
    {
        let packed = pack.clip(name).unwrap();
        let (clip, motion) = (packed, packed.root_motion().unwrap());
        assert_eq!((clip.frame_count(), clip.rate(), packed.wrap()), (steps + 1, 60.0, Wrap::Loop));
        assert_eq!(
            (motion.joint(), motion.start().up(), packed.mask()),
            (0, Axis::Y, &[1.0; 21][..])
        );

        let left = packed.track().unwrap().events()[0];
        assert_eq!(
            [false, true].map(|mirrored| left.sync_hash(mirrored)),
            ["left", "right"].map(hash)
        );
        assert_abs_diff_eq!(left.time() * 60.0, left_down, epsilon = 1.001);

        // Ten loops on, the left toe lands on the ground, `reach` ahead of the hips.
        let time = (10.0 * steps as f64 + left_down) / 60.0;
        let (mut pose, mut matrices) = (Pose::new(21), [Matrix::default(); 21]);
        clip.sample(time, Wrap::Loop, &mut pose).unwrap();
        let step = motion.step(0.0, time, Wrap::Loop).unwrap();
        motion.place(motion.start().then(step).unwrap(), &mut pose).unwrap();
        skeleton.model_matrices(&pose, &mut matrices).unwrap();
        let hips = stride * (10.0 + left_down / steps as f64) as f32;
        assert_abs_diff_eq!(matrices[0][3][2], hips, epsilon = 0.01);
        assert_abs_diff_eq!(matrices[4][3][1], 2.0, epsilon = 0.05);
        assert_abs_diff_eq!(matrices[4][3][2], hips + reach, epsilon = 0.05);
    }
}

#[test]
fn version_1_loads_from_any_alignment_and_is_the_same_when_saved_again() {
    let saved = Pack::from_bytes(BUILTIN).unwrap().to_bytes();
    for offset in 0..8 {
        let shifted = [&[0; 8][..offset], BUILTIN].concat();
        let pack = Pack::from_bytes(&shifted[offset..]).unwrap();
        assert_eq!(describe(&pack), describe(&Pack::from_bytes(&saved).unwrap()));
        assert_eq!((pack.up(), pack.skins()), (Some(Axis::Y), &[][..]));
    }
}
