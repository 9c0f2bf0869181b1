//! Motion is never dropped or changed without a word.

use serde_json::{Value, json};

use crate::gltf_file::GltfFile;
use crate::support::*;

/// The sliding box, with one more channel of the same keys.
fn with_channel(target: Value) -> GltfFile {
    let mut file = GltfFile::sliding_box();
    file.json["nodes"] = json!([{"name": "Box"}, {"name": "Ball"}]);
    let channels = file.json["animations"][0]["channels"].as_array_mut().unwrap();
    channels.push(json!({"sampler": 0, "target": target}));
    file
}

fn pointer(to: &str) -> Value {
    json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": to}}})
}

#[test]
fn a_channel_that_is_not_read_is_named_and_is_no_obstacle() {
    let cases = [
        (json!({"path": "rotation"}), "channel 1 (`no node`)"),
        (json!({"node": 1, "path": "glow"}), "channel 1 (`an extension`)"),
        (pointer("/materials/0/emissiveFactor"), "channel 1 (`/materials/0/emissiveFactor`)"),
        (pointer("/nodes/1/extensions/visible"), "channel 1 (`/nodes/1/extensions/visible`)"),
    ];
    for (target, warning) in cases {
        let run = Folder::with("a.gltf", with_channel(target).text()).ok("blend a.gltf --fps 2");
        assert_eq!(run.says(warning).table().column("Box.Position.X"), [0.0, 1.0, 2.0]);
    }
}

#[test]
fn a_pointer_to_a_nodes_transform_is_read() {
    let file = with_channel(pointer("/nodes/1/translation"));
    let run = Folder::with("a.gltf", file.text()).ok("blend a.gltf --fps 2");
    assert_eq!((run.table().column("Ball.Position.X"), &*run.stderr), (vec![0.0, 1.0, 2.0], ""));
}

#[test]
fn an_unknown_glb_chunk_is_passed_over() {
    let clean = GltfFile::sliding_box().glb();
    let after_json = 20 + u32::from_le_bytes(clean[12..16].try_into().unwrap()) as usize;
    for at in [after_json, clean.len()] {
        let mut glb = [&clean[..at], b"\x04\0\0\0XTRAdata", &clean[at..]].concat();
        glb[8..12].copy_from_slice(&(clean.len() as u32 + 12).to_le_bytes());
        assert_eq!(
            Folder::with("a.glb", glb).blend("a.glb --fps 1").column("Box.Position.X"),
            [0.0, 2.0]
        );
    }
}

#[test]
fn a_morph_fades_in_from_its_default_weight() {
    let mut file = GltfFile::new(json!([{"name": "Face", "mesh": 0}]));
    file.json["meshes"] = json!([{"primitives": [], "weights": [0.5]}]);
    file.take("Smile").keys(0, "weights", "LINEAR", &[0.0, 1.0], &[1.0, 1.0]);
    let weights = |file: &GltfFile| {
        Folder::with("a.gltf", file.text())
            .blend("a.gltf,weight=0..1 --fps 2")
            .column("Face.morph0")
    };
    assert_eq!(weights(&file), [0.5, 0.75, 1.0]);
    file.json["nodes"][0]["weights"] = json!([0.25]);
    assert_eq!(weights(&file), [0.25, 0.625, 1.0]);
}

#[test]
fn scale_that_is_flattened_lost_or_zero_is_named_with_its_joint() {
    let mut file = GltfFile::new(
        json!([{"name": "A", "children": [1]}, {"name": "B", "translation": [0, 1, 0]}]),
    );
    file.take("Grow").keys(1, "scale", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 1.0, 1.0]);
    let folder = Folder::with("a.gltf", file.text());
    folder.ok("blend a.gltf --seconds 2").says("B ends far from where it starts");
    folder
        .ok("blend a.gltf")
        .says("CSV holds no scale, so these joints lose their changes of scale: B");
    folder.ok("blend a.gltf -o a.bvh").says("BVH holds no scale");
    folder.fails("blend a.gltf,mode=additive", 1, "joint `B` has a scale of zero");
}

#[test]
fn columns_that_look_like_a_rotation_or_a_time_in_other_units_are_pointed_out() {
    let cases = [
        ("Hips.Rotation.X,Hips.Rotation.W\n0,1\n", "not as a joint: `Hips.Rotation.X`"),
        ("hips_quat_w\n1\n", "`Name.RotBasisX`"),
        ("Time,A\n0,0\n16,1\n50,0\n66,1\n100,0\n", "if it holds milliseconds"),
        ("Frame,Smile\n0,0\n10,1\n40,0\n", "`Frame` is a curve, not the rows' frames"),
    ];
    for (file, warning) in cases {
        Folder::with("a.csv", file).ok("blend a.csv").says(warning);
    }
    let slow = arm_bvh(&["0 1 0 0 0 0 0 0 0"]).replace("Time: 0.1", "Time: 33.3");
    Folder::with("a.bvh", slow).ok("blend a.bvh").says("if it is milliseconds or a rate");
}

#[test]
fn a_table_that_replaces_itself_keeps_its_times() {
    let file = "Time,Smile\n0,0\n0.5,1\n1,0\n";
    let folder = Folder::with("a.csv", file);
    folder.ok("blend a.csv -o ./a.csv");
    assert_eq!(folder.read("a.csv"), file);
}

#[test]
fn the_default_rate_leaves_no_clips_frames_out() {
    let folder = Folder::with("fade.csv", "Time,Smile\n0,0\n2,1\n");
    folder.write("talk.csv", "Jaw\n0\n1\n0\n");
    assert_eq!(folder.blend("fade.csv talk.csv").column("Jaw"), [0.0, 1.0, 0.0]);
    let shake = one_track("LINEAR", &[0.0, 0.01, 0.02], &[0.0, 1.0, 0.0]);
    assert_eq!(shake.blend("a.gltf").column("Box.Position.X"), [0.0, 1.0, 0.0]);
}

#[test]
fn keys_that_are_nearly_even_stay_where_they_are() {
    for (times, peak) in [(["0.1", "0.21"], 10), (["1.02", "2"], 102)] {
        let file = format!("Time,Blink\n0,0\n{},1\n{},0\n", times[0], times[1]);
        let blink = Folder::with("a.csv", file).blend("a.csv --fps 100").column("Blink");
        assert_near(&blink[peak..=peak], &[1.0], 1e-6);
    }
}

#[test]
fn thousands_are_read_if_the_decimal_mark_is_settled_and_else_refused() {
    let folder = Folder::with("us.csv", "Time,Light\n0,\"1,200\"\n0.5,950\n");
    assert_eq!(folder.blend("us.csv").column("Light"), [1200.0, 950.0]);
    folder.write("de.csv", "Time;Light\n0;1.200\n1;950\n2;2.000\n");
    folder.fails(
        "blend de.csv",
        1,
        "line 2: the point in `1.200` could mark decimals or thousands",
    );
}

#[test]
fn a_layout_that_o3de_would_misread_is_pointed_out() {
    for flag in ["--time", "--joints Hips"] {
        Folder::new().ok(&format!("blend builtin:walk --style o3de {flag}")).says("by position");
    }
    assert_eq!(Folder::new().ok("blend builtin:walk --style o3de").stderr, "");
}

fn one_track(interpolation: &str, times: &[f32], xs: &[f32]) -> Folder {
    let mut file = GltfFile::new(json!([{"name": "Box"}]));
    let values: Vec<_> = xs.iter().flat_map(|&x| [x, 1.0, 0.0]).collect();
    file.take("Move").keys(0, "translation", interpolation, times, &values);
    Folder::with("a.gltf", file.text())
}

#[test]
fn a_burst_of_keys_between_two_frames_is_kept() {
    let bursts = [
        one_track("LINEAR", &[0.0, 0.505, 0.515, 0.525, 1.0], &[0.0, 0.0, 5.0, 0.0, 0.0]),
        one_track("LINEAR", &[0.0, 0.505, 0.505, 0.515, 0.515, 1.0], &[0., 0., 5., 5., 0., 0.]),
        one_track("STEP", &[0.0, 0.505, 0.53, 1.0], &[0.0, 5.0, 0.0, 0.0]),
    ];
    for folder in bursts {
        folder.ok("pack a.gltf -o a.blendlane");
        for file in ["a.gltf", "a.blendlane"] {
            let places = folder.blend(file).column("Box.Position.X");
            assert_near(&[largest(places.into_iter())], &[5.0], 1e-3);
        }
    }
    let blink = "Time,Blink\n0,0\n0.505,0\n0.515,1\n0.525,0\n1,0\n2,0\n3,0\n4,0\n5,0\n";
    assert!(Folder::with("a.csv", blink).blend("a.csv").column("Blink").contains(&1.0));
}

#[test]
fn keys_before_time_0_are_kept() {
    let folder = one_track("LINEAR", &[-1.0, 0.0, 1.0], &[9.0, 0.0, 1.0]);
    let run = folder.ok("blend a.gltf --fps 1");
    assert_eq!((run.table().column("Box.Position.X"), &*run.stderr), (vec![9.0, 0.0, 1.0], ""));
}

#[test]
fn a_damaged_take_leaves_the_others_usable() {
    let mut file = GltfFile::sliding_box();
    file.take("Backward").keys(0, "translation", "LINEAR", &[1.0, 0.0], &[0.0; 6]);
    file.take("Stray").keys(9, "translation", "LINEAR", &[0.0, 1.0], &[0.0; 6]);
    let folder = Folder::with("a.gltf", file.text());
    assert_eq!(folder.blend("a.gltf,take=Slide --fps 1").column("Box.Position.X"), [0.0, 2.0]);
    folder.fails("blend a.gltf,take=Backward", 1, "go backward");
    folder.fails("blend a.gltf,take=Stray", 1, "node 9");
    assert!(folder.ok("info a.gltf").stdout.contains("  1  Backward  (damaged)\n"));
}
