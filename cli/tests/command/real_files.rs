//! Real files, against values that other programs computed from them.

use std::collections::HashMap;
use std::fs;

use glam::{DQuat, DVec3};
use serde_json::Value;

use crate::support::*;

fn cases(folder: &str) -> Vec<Value> {
    let files = fs::read_dir(shared("cases").join(folder)).unwrap();
    files
        .map(|file| serde_json::from_slice(&fs::read(file.unwrap().path()).unwrap()).unwrap())
        .collect()
}

fn numbers(value: &Value) -> Vec<f64> {
    serde_json::from_value(value.clone()).unwrap()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn file(case: &Value) -> String {
    format!("$DATA/{}", case["file"].as_str().unwrap())
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn bvh_files_match_and_read_back() {
    let (cases, folder) = (cases("bvh"), Folder::new());
    assert_eq!(cases.len(), 11);
    let (mut worst, mut worst_back) = (0f64, 0f64);
    for case in &cases {
        let table = folder.blend(&format!("{} --space model", file(case)));
        assert_eq!(case["frame_count"], table.rows.len());
        assert_eq!(case["joint_count"], table.joints().count());
        // This file's positions are changes from its offsets. Its case has them replace the offsets,
        // which collapses the figure, so a bone's length in the file stands in for that.
        let holds_changes = file(case).contains("makehuman");
        if holds_changes {
            let thigh = table.path("upperleg02.R")[0].distance(table.path("lowerleg01.R")[0]);
            assert!((thigh - 3.227).abs() < 0.05, "{thigh}");
        }
        for (frame, joints) in case["frames"].as_object().unwrap().iter().filter(|_| !holds_changes)
        {
            for (joint, expected) in joints.as_object().unwrap() {
                let found = table.path(joint)[frame.parse::<usize>().unwrap()];
                worst = worst.max(found.distance(DVec3::from_slice(&numbers(expected))));
            }
        }
        folder.ok(&format!("blend {} -o back.bvh", file(case)));
        worst_back = worst_back.max(table.distance(&folder.blend("back.bvh --space model")));
        assert!(
            worst < 2e-3 && worst_back < 2e-3,
            "{}: {worst}, read back {worst_back}",
            file(case)
        );
    }
    println!("worst {worst:e}, read back {worst_back:e}");
}

/// A take at one time: the second row at a rate of 1 / time.
fn take_at(case: &Value, layer: &Value) -> String {
    let clip = format!("{},take={}", file(case), layer["index"]);
    match layer["time"].as_f64().unwrap() {
        0.0 => format!("{clip},frames=0"),
        time => format!("{clip},rate={},frames=1", 1.0 / time),
    }
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn gltf_takes_match() {
    let mut worst: HashMap<_, f64> = HashMap::new();
    let mut samples = 0;
    for case in &cases("gltf") {
        for sample in items(&case["samples"]) {
            let layers = items(&sample["layers"]);
            let clips = layers
                .iter()
                .map(|layer| format!("{},weight={}", take_at(case, layer), layer["weight"]));
            let clips = clips.collect::<Vec<_>>().join(" ");
            let (local, model) = (blend(&clips), blend(&format!("{clips} --space model")));
            let mut check = |what, error: f64, limit| {
                assert!(error < limit, "{clips}: {what} is off by {error}");
                worst.insert(what, error.max(worst.get(what).copied().unwrap_or(0.0)));
            };
            for node in items(&sample["nodes"]) {
                let name =
                    node["name"].as_str().map_or(format!("node{}", node["node"]), str::to_owned);
                let vector = |key: &str| DVec3::from_slice(&numbers(&node[key]));
                let (found, expected) = (
                    local.rotations(&name)[0],
                    DQuat::from_slice(&numbers(&node["r"])).normalize(),
                );
                check("translation", local.path(&name)[0].distance(vector("t")), 1e-4);
                if layers.len() > 1 {
                    // The cases blend by slerp, and a normalised sum is up to 3 degrees from that.
                    check("degrees in a blend", found.angle_between(expected).to_degrees(), 3.0);
                    continue;
                }
                check("rotation", rotation_distance(found, expected), 1e-5);
                check("scene position", model.path(&name)[0].distance(vector("scene_pos")), 2e-3);
                for (index, weight) in
                    node.get("weights").map(numbers).unwrap_or_default().iter().enumerate()
                {
                    check(
                        "weight",
                        (local.column(&format!("{name}.morph{index}"))[0] - weight).abs(),
                        1e-5,
                    );
                }
            }
            samples += 1;
        }
    }
    assert_eq!(samples, 85);
    println!("worst {worst:?}");
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn gltf_files_loop_and_read_back_from_bvh() {
    let folder = Folder::new();
    for case in &cases("gltf") {
        for flags in ["", "--sync --seconds 3"] {
            let clip = format!("{} {flags}", file(case));
            folder.ok(&format!("blend {clip} -o back.bvh"));
            let distance = folder
                .blend(&format!("{clip} --space model"))
                .distance(&folder.blend("back.bvh --space model"));
            assert!(distance < 2e-3, "{clip}: {distance}");
        }
    }
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn the_up_axis_is_found() {
    for case in cases("bvh").iter().filter(|case| case["frame_count"] != 1) {
        let up = if file(case).contains("fair_dab") || file(case).contains("pybvh_test1") {
            "Z"
        } else {
            "Y"
        };
        assert!(
            Folder::new()
                .ok(&format!("info {}", file(case)))
                .stdout
                .contains(&format!("up:       {up}")),
            "{}",
            file(case)
        );
    }
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn every_kind_of_rig_mirrors() {
    let rigs = [
        ("variety/fair_dab.bvh", "Hips", "LeftHand", "RightHand"),
        ("variety/pybvh_test1.bvh", "Hips", "LeftFoot", "RightFoot"),
        ("variety/pybvh_test2.bvh", "Hips", "LeftWrist", "RightWrist"),
        ("variety/cmu_daz_02_02_walk.bvh", "hip", "lHand", "rHand"),
        ("variety/cmu_max_jumping_jacks.bvh", "Hips", "lhand", "rhand"),
        ("variety/rokoko_dance_first100.bvh", "Hips", "LeftHandThumb3", "RightHandThumb3"),
        ("variety/rokoko_dance_first100.bvh", "Hips", "LeftToeBase", "RightToeBase"),
        ("gltf/Fox.glb,take=Run", "b_Hip_01", "b_LeftFoot02_018", "b_RightFoot02_022"),
    ];
    for (file, root, left, right) in rigs {
        let [plain, mirrored] =
            ["", ",mirror"].map(|key| blend(&format!("$DATA/{file}{key} --space model")));
        let (expected, found) = (plain.path_from(root, right), mirrored.path_from(root, left));
        let miss = |flip: DVec3| {
            path_distance(&expected.iter().map(|point| point * flip).collect::<Vec<_>>(), &found)
        };
        let miss = DVec3::AXES
            .map(|axis| miss(DVec3::ONE - 2.0 * axis))
            .into_iter()
            .fold(f64::INFINITY, f64::min);
        let reach = largest(expected.iter().map(|point| point.length()));
        assert!(miss < 0.05 * reach, "{file}: {left} misses by {miss} of {reach}");
    }
}
