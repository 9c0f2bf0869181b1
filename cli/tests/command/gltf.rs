//! glTF and GLB clips.

use glam::DQuat;
use serde_json::json;

use crate::gltf_file::{GltfFile, floats};
use crate::support::*;

fn x_of_box(file: &GltfFile, arguments: &str) -> Vec<f64> {
    Folder::with("a.gltf", file.text())
        .blend(&format!("a.gltf{arguments}"))
        .column("Box.Position.X")
}

fn box_with(interpolation: &str, times: &[f32], xs: &[f32]) -> GltfFile {
    let mut file = GltfFile::new(json!([{"name": "Box"}]));
    let values: Vec<_> = xs.iter().flat_map(|&x| [x, 0.0, 0.0]).collect();
    file.take("Move").keys(0, "translation", interpolation, times, &values);
    file
}

#[test]
fn a_step_stays_sharp_at_any_output_rate() {
    let file = box_with("STEP", &[0.01, 0.03, 0.045], &[1.0, 5.0, 9.0]);
    assert_eq!(x_of_box(&file, " --fps 100"), [1.0, 1.0, 1.0, 5.0, 5.0, 9.0]);
    // As an `f32`, 0.1 is a little after the row that it is meant for.
    assert_eq!(x_of_box(&box_with("STEP", &[0.0, 0.1], &[1.0, 5.0]), ",rate=10"), [1.0, 5.0]);
}

#[test]
fn linear_keys_may_be_uneven() {
    let file = box_with("LINEAR", &[0.0, 0.1, 0.5], &[0.0, 4.0, 0.0]);
    assert_near(&x_of_box(&file, ",rate=10"), &[0.0, 4.0, 3.0, 2.0, 1.0, 0.0], 1e-5);
    assert_near(&x_of_box(&file, ",rate=10,frames=1..2 --fps 20"), &[4.0, 3.5, 3.0], 1e-5);
}

#[test]
fn cubic_keys_follow_their_tangents() {
    // x = t³ from 0 to 2.
    let file = box_with("CUBICSPLINE", &[0.0, 2.0], &[9.0, 0.0, 0.0, 12.0, 8.0, 9.0]);
    assert_near(&x_of_box(&file, " --fps 2"), &[0.0, 0.125, 1.0, 3.375, 8.0], 1e-5);
}

#[test]
fn a_loop_keeps_its_length_between_frames() {
    let file = box_with("LINEAR", &[0.0, 0.25], &[0.0, 1.0]);
    assert_near(&x_of_box(&file, " --fps 10 --seconds 10")[100..], &[40.0], 1e-3);
}

#[test]
fn matrices_quantised_and_sparse_outputs_and_morphs_are_read() {
    let file = GltfFile::varied();
    let folder = Folder::with("a.gltf", file.text());
    folder.write("a.glb", file.glb());
    let table = folder.blend("a.gltf,rate=4");
    assert_eq!(table, folder.blend("a.glb,rate=4"));
    assert_eq!(table.joints().collect::<Vec<_>>(), ["Top", "Bone", "Bone#2", "node3"]);
    assert_eq!(table.column("Bone#2.Position.Y"), [0.0, 0.0, 3.0, 3.0, 3.0]);
    assert_near(&table.column("node3.Smile"), &[0.0, 0.25, 0.5, 0.75, 1.0], 1e-6);
    assert_near(&table.column("node3.morph1"), &[1.0, 0.8, 0.6, 0.4, 0.2], 1e-6);
    let quarter = DQuat::from_rotation_z(-45f64.to_radians());
    assert!(rotation_distance(table.rotations("Bone")[1], quarter) < 1e-6);
    assert_at(folder.blend("a.gltf --space model").path("Bone")[0], [5.0, 2.0, 0.0]);
}

#[test]
fn rest_rotations_and_scale_survive_bvh_output() {
    let folder = Folder::with("a.glb", GltfFile::varied().glb());
    folder.ok("blend a.glb -o a.bvh").says("BVH holds no curves");
    assert!(
        folder.blend("a.glb --space model").distance(&folder.blend("a.bvh --space model")) < 1e-4
    );
}

#[test]
fn interleaved_keys_are_read() {
    let mut file = GltfFile::new(json!([{"name": "Box"}]));
    let view = file.view(&floats(&[9.0, 1.0, 0.0, 0.0, 9.0, 2.0, 0.0, 0.0]));
    file.json["bufferViews"][view]["byteStride"] = 16.into();
    let output = json!({"bufferView": view, "byteOffset": 4, "componentType": 5126, "type": "VEC3", "count": 2});
    file.take("Move").channel(0, "translation", "LINEAR", &[0.0, 1.0], output);
    assert_eq!(x_of_box(&file, ",rate=1"), [1.0, 2.0]);
}

#[test]
fn takes_go_by_name_or_index() {
    let mut file = GltfFile::sliding_box();
    file.take("Hop,high").keys(0, "translation", "STEP", &[0.0], &[7.0, 0.0, 0.0]);
    assert_eq!(x_of_box(&file, ",rate=1"), [0.0, 2.0]);
    for take in [",take=1", ",take=Hop,high,rate=1", ",take=hop,HIGH"] {
        assert_eq!(x_of_box(&file, take), [7.0]);
    }
    let folder = Folder::with("a.gltf", file.text());
    folder.fails(
        "blend a.gltf,take=2",
        1,
        "there is no take `2`; the takes are 0 Slide, 1 Hop,high",
    );
    assert!(
        folder
            .ok("info a.gltf")
            .stdout
            .contains("takes:    2\n  0  Slide  1 s\n  1  Hop,high  0 s\n")
    );
}

#[test]
fn a_take_has_no_say_in_joints_that_it_does_not_animate() {
    let mut file = GltfFile::new(json!([{"name": "Box"}, {"name": "Ball"}]));
    file.take("A").keys(0, "translation", "STEP", &[0.0], &[4.0, 0.0, 0.0]);
    file.take("B").keys(1, "translation", "STEP", &[0.0], &[6.0, 0.0, 0.0]);
    assert_eq!(x_of_box(&file, " a.gltf,take=B"), [4.0]);
    assert_eq!(x_of_box(&file, " a.gltf,take=B,mode=override"), [4.0]);
}

#[test]
fn parts_that_motion_does_not_need_are_no_obstacle() {
    let mut file = GltfFile::sliding_box();
    file.json["scenes"] = json!([{}]);
    file.json["accessors"][0]["count"] = json!(2.0);
    file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    let pointer = json!({"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {}}}});
    file.json["animations"][0]["channels"].as_array_mut().unwrap().push(pointer);
    assert_eq!(x_of_box(&file, ",rate=2"), [0.0, 1.0, 2.0]);
}

#[test]
fn buffers_come_only_from_the_folder() {
    let (file, folder) = (GltfFile::sliding_box(), Folder::new());
    std::fs::create_dir(folder.path("model")).unwrap();
    folder.write("model/the keys.bin", &file.buffer);
    folder.write("outside.bin", &file.buffer);
    folder.write("model/a.gltf", file.with_uri(Some("the%20keys.bin")));
    assert_eq!(folder.blend("model/a.gltf,rate=1").column("Box.Position.X"), [0.0, 2.0]);

    let outside = folder.path("outside.bin").display().to_string();
    let mut uris = vec![
        "../outside.bin".into(),
        "%2E%2E/outside.bin".into(),
        format!("file://{outside}"),
        outside,
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../outside.bin", folder.path("model/link.bin")).unwrap();
        uris.push("link.bin".into());
    }
    for uri in uris {
        folder.write("model/a.gltf", file.with_uri(Some(&uri)));
        folder.fails("blend model/a.gltf", 1, "only from the file itself or its folder");
    }
}

#[test]
fn faults_are_named() {
    let faults = [
        (
            "/accessors/1/count",
            json!(3),
            "accessor 1: it claims 3 elements, but its buffer view holds 2",
        ),
        (
            "/accessors/1/count",
            json!(1),
            "take 0, channel 0: 2 keys need 6 numbers, but there are 3",
        ),
        ("/bufferViews/0/byteLength", json!(999), "buffer view 0 runs past its buffer"),
        ("/animations/0/channels/0/target/node", json!(5), "node 5 does not exist"),
        ("/nodes/0", json!({"children": [0]}), "a node is its own ancestor"),
        ("/asset/version", json!("1.0"), "glTF version `1.0` is not read"),
    ];
    for (place, value, message) in faults {
        let mut file = GltfFile::sliding_box();
        *file.json.pointer_mut(place).unwrap() = value;
        Folder::with("a.gltf", file.text()).fails("blend a.gltf", 1, message);
    }
    Folder::with("a.gltf", box_with("LINEAR", &[1.0, 0.0], &[0.0, 0.0]).text()).fails(
        "info a.gltf",
        1,
        "go backward",
    );
    Folder::with("a.gltf", box_with("LINEAR", &[0.0], &[f32::NAN]).text()).fails(
        "info a.gltf",
        1,
        "not finite",
    );
}

#[test]
fn a_scale_of_zero_is_no_reference() {
    let mut file = GltfFile::sliding_box();
    file.keys(0, "scale", "STEP", &[0.0], &[1.0, 0.0, 1.0]);
    let folder = Folder::with("a.gltf", file.text());
    folder.fails("blend a.gltf,mode=additive", 1, "a.gltf: its first frame cannot be a reference");
    file.keys(0, "scale", "STEP", &[0.0], &[1.0; 3]);
    Folder::with("a.gltf", file.text()).fails("info a.gltf", 1, "node 0 already has keys");
}

/// Pose CSV has no scale, so it shows only in where the joints below end up.
#[test]
fn scale_keys_move_the_joints_below() {
    let folder = Folder::with("a.glb", GltfFile::varied().glb());
    let bone = folder.blend("a.glb,rate=4 --space model").path_from("Bone", "Bone#2");
    let lengths: Vec<_> = bone.iter().map(|bone| bone.length()).collect();
    assert_near(&lengths[2..], &[6.0 * 1.5, 6.0 * 1.84375, 6.0 * 2.0], 1e-4);
}
