//! Blends of captured motion: a walk, a run and a punch from the CMU database.

use glam::DVec3;

use crate::support::*;

const WALK: &str = "$DATA/cmu/02_01_walk.bvh";
const RUN: &str = "$DATA/cmu/02_03_run.bvh";
const PUNCH: &str = "$DATA/cmu/02_05_punch_first451.bvh";

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn a_walk_and_a_run_average() {
    let mixed = blend(&format!("{WALK},weight=0.7 {RUN},weight=0.3"));
    let (walk, run) = (blend(WALK), blend(RUN));
    let expected: Vec<_> = walk
        .path("Hips")
        .iter()
        .zip(run.path("Hips"))
        .map(|(walk, run)| walk.lerp(run, 0.3))
        .collect();
    assert!(path_distance(&mixed.path("Hips"), &expected) < 1e-4);
    let expected = walk.rotations("LeftLeg")[100].lerp(run.rotations("LeftLeg")[100], 0.3);
    assert!(rotation_distance(mixed.rotations("LeftLeg")[100], expected) < 1e-5);
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn the_demo_matches_on_three_clips() {
    let report = Folder::new().ok(&format!("demo {WALK} {RUN} {PUNCH}")).stdout;
    assert_eq!(
        report.matches(" match\n").count(),
        3 * blendlane::Backend::available().count(),
        "{report}"
    );
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn the_punch_overrides_the_upper_body() {
    let (mixed, walk, punch) =
        (blend(&format!("{WALK} {PUNCH},mode=override,mask=LowerBack")), blend(WALK), blend(PUNCH));
    let first_inside = mixed.joints().position(|joint| joint == "LowerBack").unwrap();
    let worst = largest(mixed.joints().enumerate().flat_map(|(index, joint)| {
        let source = if index >= first_inside { &punch } else { &walk };
        mixed
            .rotations(joint)
            .into_iter()
            .zip(source.rotations(joint))
            .map(|(a, b)| rotation_distance(a, b))
    }));
    println!("worst {worst:e}");
    assert!(mixed.rows.len() == 344 && worst < 1e-5);
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn the_mirrored_punch_is_its_mirror_image() {
    let [plain, mirrored] =
        ["", ",mirror"].map(|key| blend(&format!("{PUNCH},frames=1..450{key} --space model")));
    let swaps = [
        ("Left", "Right"),
        ("Right", "Left"),
        ("LHip", "RHip"),
        ("RHip", "LHip"),
        ("LThumb", "RThumb"),
        ("RThumb", "LThumb"),
    ];
    let worst = largest(plain.joints().map(|joint| {
        let partner = swaps
            .iter()
            .find(|(from, _)| joint.starts_with(from))
            .map_or(joint.into(), |(from, to)| joint.replace(from, to));
        let expected: Vec<_> =
            plain.path(&partner).iter().map(|point| point * DVec3::new(-1.0, 1.0, 1.0)).collect();
        path_distance(&mirrored.path(joint), &expected)
    }));
    println!("worst {worst}");
    assert!(worst < 0.5);
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn the_looped_walk_travels_with_no_pop() {
    let table = blend(&format!("{WALK},frames=80..213 --seconds 10 --space model"));
    let hips = table.path("Hips");
    let (travel, (step, bend)) = ((hips[1200] - hips[0]).with_y(0.0).length(), table.roughness());
    println!("travel {travel}, step {step}, second difference {bend}");
    assert!((travel - 210.0).abs() <= 5.0 && step <= 0.55 && bend <= 0.15);
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn sync_keeps_the_stride() {
    let least_stride = |run_keys: &str, flag: &str| {
        let table = blend(&format!(
            "{WALK},frames=80..213 {RUN},frames=44..135{run_keys} {flag} --seconds 10 --space model"
        ));
        table.strides((133.0 + 91.0) / 2.0).into_iter().fold(f64::INFINITY, f64::min)
    };
    for keys in ["", ",mirror"] {
        let (together, apart) = (least_stride(keys, "--sync"), least_stride(keys, ""));
        println!("run{keys}: {together} with sync, {apart} without");
        assert!(together >= 10.5 && apart < 8.0);
    }
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn a_ramp_from_walk_to_run_is_smooth() {
    let clips = format!("{WALK},frames=80..213,weight=1..0 {RUN},frames=44..135,weight=0..1");
    let (step, bend) = blend(&format!("{clips} --sync --seconds 10 --space model")).roughness();
    println!("step {step}, second difference {bend}");
    assert!(step <= 0.6 && bend <= 0.15);
}

fn footfalls(clip: &str) -> Vec<Vec<f64>> {
    Folder::new().footfalls(clip)
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn footfalls_are_near_the_model_labelled_ones() {
    let cases: [(String, &[f64], &[f64]); 5] = [
        (WALK.into(), &[12.0, 147.0, 278.0], &[80.0, 213.0]),
        (RUN.into(), &[56.0, 152.0], &[10.0, 105.0]),
        (format!("{RUN},mirror"), &[10.0, 105.0], &[56.0, 152.0]),
        (format!("{RUN},frames=44..135"), &[56.0], &[105.0]),
        (format!("{WALK},frames=100..233"), &[147.0], &[213.0]),
    ];
    for (clip, left, right) in cases {
        let found = footfalls(&clip);
        assert_near(&found[0], left, 4.0);
        assert_near(&found[1], right, 4.0);
    }
    // The loop's last frame stands for its first, so the step there is found once.
    let seam = footfalls(&format!("{WALK},frames=80..213"));
    assert_near(
        &seam[1].iter().map(|frame| (frame - 80.0).min(213.0 - frame)).collect::<Vec<_>>(),
        &[0.0],
        4.0,
    );
    assert!(footfalls(&format!("{PUNCH},frames=1..")).is_empty());
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn the_foxs_hind_paws_are_found() {
    for (take, frames, phases) in [("Walk", 17.0, [0.71, 0.12]), ("Run", 139.0, [0.99, 0.10])] {
        let found = footfalls(&format!("$DATA/gltf/Fox.glb,take={take}")).concat();
        let misses = found
            .iter()
            .zip(phases.iter().cycle())
            .map(|(frame, phase)| (frame / frames - phase + 0.5).rem_euclid(1.0) - 0.5);
        assert_near(&misses.collect::<Vec<_>>(), &[0.0; 2], 0.1);
    }
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn no_step_is_missed_when_planted_feet_jitter() {
    // Model-labelled from where each ankle stops moving forward.
    let found = footfalls("$DATA/variety/cmu_daz_02_02_walk.bvh");
    assert_near(&found[0], &[20.0, 140.0, 256.0], 6.0);
    assert_near(&found[1], &[82.0, 200.0], 6.0);
}
