//! glTF files that would give wrong motion are refused, and unusual valid ones play.

use serde_json::{Value, json};

use crate::gltf_file::GltfFile;
use crate::support::Folder;

fn x_of_box(name: &str, file: impl AsRef<[u8]>) -> Vec<f64> {
    Folder::with(name, file).blend(&format!("{name},rate=2")).column("Box.Position.X")
}

#[test]
fn what_could_change_the_motion_unread_is_refused() {
    let node = |matrix: [i8; 16]| json!([{"name": "Box", "matrix": matrix}]);
    let faults: [(&str, Value, &str); 4] = [
        ("extensionsRequired", json!(["KHR_texture_basisu", "ACME_keys"]), "motion: `ACME_keys`"),
        ("asset", json!({"version": "2.9", "minVersion": "2.9"}), "`minVersion` is `2.9`"),
        (
            "nodes",
            node([1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]),
            "node 0: its matrix has shear",
        ),
        ("nodes", node([1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]), "column by column"),
    ];
    for (part, value, message) in faults {
        let mut file = GltfFile::sliding_box();
        file.json[part] = value;
        Folder::with("a.gltf", file.text()).fails("blend a.gltf", 1, message);
    }
}

/// A GLB file with a second buffer that has no `uri`, as a compressed one has.
fn with_second_buffer(file: &GltfFile) -> Vec<u8> {
    let mut json = file.json.clone();
    json["buffers"] = json!([{"byteLength": file.buffer.len()}, {"byteLength": 64}]);
    let header = ::gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let (json, bin) = (json.to_string().into_bytes().into(), Some(file.buffer[..].into()));
    ::gltf::Glb { header, json, bin }.to_vec().unwrap()
}

#[test]
fn only_buffer_0_is_the_binary_chunk_and_only_compressed_keys_are_refused() {
    let mut file = GltfFile::sliding_box();
    file.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    assert_eq!(x_of_box("a.glb", with_second_buffer(&file)), [0.0, 1.0, 2.0]);

    file.json["bufferViews"][0]["buffer"] = json!(1);
    Folder::with("a.glb", with_second_buffer(&file)).fails("blend a.glb", 1, "meshopt");
    file.json["extensionsRequired"] = json!([]);
    Folder::with("a.glb", with_second_buffer(&file)).fails("blend a.glb", 1, "only buffer 0");
}

#[test]
fn a_later_minor_version_and_a_data_uri_with_percent_escapes_play() {
    let mut file = GltfFile::sliding_box();
    file.json["asset"] = json!({"version": "2.9", "minVersion": "2.0"});
    let escaped = String::from_iter(file.buffer.iter().map(|byte| format!("%{byte:02X}")));
    let plain = file.with_uri(Some(&format!("data:application/octet-stream,{escaped}")));
    assert!(file.text().contains('='));
    for text in [plain, file.text().replace('=', "%3D")] {
        assert_eq!(x_of_box("a.gltf", text), [0.0, 1.0, 2.0]);
    }
}

#[test]
fn a_pointer_to_one_morph_weight_moves_that_one() {
    let mut file = GltfFile::new(json!([{"name": "Face", "mesh": 0}]));
    let primitive = json!({"attributes": {}, "targets": [{}, {}, {}]});
    file.json["meshes"] = json!([{"primitives": [primitive], "weights": [0.25, 0, 0]}]);
    file.take("Talk").keys(0, "weights", "LINEAR", &[0.0, 1.0], &[0.0, 1.0]);
    file.keys(0, "weights", "LINEAR", &[0.0, 1.0], &[1.0, 0.0]);
    let mut pointing_at = |morphs: [usize; 2]| {
        for (channel, morph) in morphs.into_iter().enumerate() {
            let pointer =
                json!({"KHR_animation_pointer": {"pointer": format!("/nodes/0/weights/{morph}")}});
            file.json["animations"][0]["channels"][channel]["target"] =
                json!({"path": "pointer", "extensions": pointer});
        }
        Folder::with("a.gltf", file.text())
    };
    let table = pointing_at([2, 1]).blend("a.gltf,rate=2");
    assert_eq!(table.column("Face.morph1"), [1.0, 0.5, 0.0]);
    assert_eq!(table.column("Face.morph2"), [0.0, 0.5, 1.0]);
    pointing_at([1, 3]).fails("blend a.gltf", 1, "node 0 has no morph target 3");
    pointing_at([1, 1]).fails("blend a.gltf", 1, "already has keys");
}

#[test]
fn the_text_is_utf_8_even_beside_a_stray_byte() {
    let mut file = GltfFile::sliding_box();
    file.json["nodes"][0]["name"] = json!("Tête");
    file.json["asset"]["copyright"] = json!("?");
    let bytes = Vec::from_iter(file.text().bytes().map(|b| if b == b'?' { 0xa9 } else { b }));
    let run = Folder::with("a.gltf", bytes).ok("blend a.gltf");
    assert_eq!(run.says("not UTF-8").table().joints().collect::<Vec<_>>(), ["Tête"]);
}
