//! What is guessed about a skeleton, and how a user says it instead.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Quat;
use serde_json::json;

use crate::gltf_file::GltfFile;
use crate::support::*;

#[test]
fn a_mirrored_take_keeps_its_direction_however_the_default_pose_is_turned() {
    for degrees in [-90f32, 0.0, 40.0, 180.0] {
        let mut file = GltfFile::new(json!([
            {"name": "Hips", "rotation": Quat::from_rotation_y(degrees.to_radians()).to_array(), "children": [1, 2]},
            {"name": "LeftLeg", "translation": [0.1, -0.5, 0]},
            {"name": "RightLeg", "translation": [-0.1, -0.5, 0]},
        ]));
        file.take("Run")
            .keys(0, "translation", "LINEAR", &[0.0, 1.0], &[0.0, 1.0, 0.0, 1.0, 1.0, 3.0])
            .keys(0, "rotation", "STEP", &[0.0], &[0.0, 0.0, 0.0, 1.0]);
        let table =
            Folder::with("a.gltf", file.text()).blend("a.gltf,mirror --fps 1 --space model");
        assert_at(table.path("Hips")[1], [-1.0, 1.0, 3.0]);
        assert_at(table.path("LeftLeg")[0], [0.1, 0.5, 0.0]);
    }
}

#[test]
fn with_no_skin_the_nodes_that_a_take_leaves_alone_are_joints_too() {
    let folder = Folder::new();
    for (name, node) in [("left.gltf", 1), ("right.gltf", 2)] {
        let mut file = GltfFile::new(json!([
            {"name": "Hips", "children": [1, 2]},
            {"name": "LeftArm", "translation": [1, 0, 0]},
            {"name": "RightArm", "translation": [-1, 0, 0]},
            {"name": "Camera"},
        ]));
        let keys =
            [0.0, 30f32].map(|degrees| Quat::from_rotation_z(degrees.to_radians()).to_array());
        file.take("Wave").keys(node, "rotation", "LINEAR", &[0.0, 1.0], keys.as_flattened());
        folder.write(name, file.text());
    }
    for (clips, sine) in [("left.gltf,mirror", -0.5), ("left.gltf right.gltf", 0.5)] {
        let table = folder.blend(&format!("{clips} --fps 1"));
        assert_near(&table.column("RightArm.RotBasisX.Y"), &[0.0, sine], 1e-6);
        assert_eq!(table.joints().count(), 3);
    }
}

#[test]
fn a_figure_with_no_feet_does_not_travel_upward() {
    let legs = [
        ("L_1", "0.4 -0.2 0.4"),
        ("L_2", "0.4 -0.2 -0.4"),
        ("R_1", "-0.4 -0.2 0.4"),
        ("R_2", "-0.4 -0.2 -0.4"),
    ];
    let rows = [0, 1].map(|z| format!("0 0.2 {z}{}", " 0".repeat(15)));
    let table = Folder::with("a.bvh", star_bvh("Body", &legs, &rows)).blend("a.bvh --seconds 1");
    assert_eq!(table.column("Body.Position.Z"), [0.0, 1.0, 2.0]);
}

#[test]
fn pairs_can_be_given_by_name_or_by_what_the_names_differ_in() {
    let legs =
        [("FL_hip", "1 0 1"), ("FR_hip", "-1 0 1"), ("HL_hip", "1 0 -1"), ("HR_hip", "-1 0 -1")];
    let folder =
        Folder::with("a.bvh", star_bvh("Hips", &legs, &["0 1 0 0 0 0 30 0 0 0 0 0 90 0 0 0 0 0"]));
    folder.ok("blend a.bvh,mirror").says("`--pair` can give the pairs");
    for pairs in ["--pair FL_hip=FR_hip --pair hl_hip=hr_hip", "--pair L_=R_"] {
        let table = folder.blend(&format!("a.bvh,mirror {pairs}"));
        let sines = ["FR", "HR"].map(|leg| table.column(&format!("{leg}_hip.RotBasisX.Y"))[0]);
        assert_near(&sines, &[-0.5, -1.0], 1e-6);
    }
    folder.fails("blend a.bvh --pair FL_hip=FR_hop", 1, "did you mean `FR_hip`?");
    folder.fails("blend a.bvh --pair L_=R_ --pair FL_hip=HR_hip", 1, "`FL_hip` is in two pairs");
    folder.fails("blend a.bvh --pair FL_hip", 2, "LEFT=RIGHT");
}

#[test]
fn joints_match_across_namespaces() {
    let file = |space: &str, degrees: u8| {
        let row = format!("0 1 0 0 0 0 {degrees} 0 0");
        star_bvh(&format!("{space}Hips"), &[(&format!("{space}LeftArm"), "1 0 0")], &[row])
    };
    let folder = Folder::with("a.bvh", file("mixamorig:", 30));
    for space in ["mixamorig1:", "", "rig|"] {
        folder.write("b.bvh", file(space, 60));
        let sine = folder.blend("a.bvh b.bvh,mask=LeftArm").column("mixamorig:LeftArm.RotBasisX.Y");
        assert_near(&sine, &[FRAC_1_SQRT_2.into()], 1e-6);
    }
}
