//! Builds small glTF files.

use base64::Engine;
use serde_json::{Value, json};

pub struct GltfFile {
    pub json: Value,
    pub buffer: Vec<u8>,
}

pub fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn push(list: &mut Value, item: Value) -> usize {
    let list = list.as_array_mut().unwrap();
    list.push(item);
    list.len() - 1
}

impl GltfFile {
    pub fn new(nodes: Value) -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "nodes": nodes, "bufferViews": [], "accessors": [], "animations": [],
            "images": [{"uri": "missing.png"}],
        });
        Self { json, buffer: Vec::new() }
    }

    /// A node `Box` that goes from X = 0 to X = 2 in one second.
    pub fn sliding_box() -> Self {
        let mut file = Self::new(json!([{"name": "Box"}]));
        file.take("Slide").keys(
            0,
            "translation",
            "LINEAR",
            &[0.0, 1.0],
            &[0.0, 0.0, 0.0, 2.0, 0.0, 0.0],
        );
        file
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        push(&mut self.json["bufferViews"], view)
    }

    pub fn take(&mut self, name: &str) -> &mut Self {
        push(&mut self.json["animations"], json!({"name": name, "channels": [], "samplers": []}));
        self
    }

    /// Adds a channel of floats to the last take.
    pub fn keys(
        &mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        times: &[f32],
        values: &[f32],
    ) -> &mut Self {
        let (kind, width) = match path {
            "rotation" => ("VEC4", 4),
            "weights" => ("SCALAR", 1),
            _ => ("VEC3", 3),
        };
        let view = self.view(&floats(values));
        let output = json!({"bufferView": view, "componentType": 5126, "type": kind, "count": values.len() / width});
        self.channel(node, path, interpolation, times, output)
    }

    pub fn channel(
        &mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        times: &[f32],
        output: Value,
    ) -> &mut Self {
        let view = self.view(&floats(times));
        let input = json!({"bufferView": view, "componentType": 5126, "type": "SCALAR", "count": times.len()});
        let [input, output] =
            [input, output].map(|accessor| push(&mut self.json["accessors"], accessor));
        let take = self.json["animations"].as_array_mut().unwrap().last_mut().unwrap();
        let sampler = push(
            &mut take["samplers"],
            json!({"input": input, "output": output, "interpolation": interpolation}),
        );
        push(
            &mut take["channels"],
            json!({"sampler": sampler, "target": {"node": node, "path": path}}),
        );
        self
    }

    pub fn with_uri(&self, uri: Option<&str>) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": uri}]);
        json.to_string()
    }

    pub fn text(&self) -> String {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        self.with_uri(Some(&format!("data:application/octet-stream;base64,{data}")))
    }

    pub fn glb(&self) -> Vec<u8> {
        let header = ::gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let (json, bin) =
            (self.with_uri(None).into_bytes().into(), Some(self.buffer.as_slice().into()));
        ::gltf::Glb { header, json, bin }.to_vec().unwrap()
    }

    /// A file that uses every kind of key and accessor.
    pub fn varied() -> Self {
        let mut file = Self::new(json!([
            {"name": "Top", "children": [1], "matrix": [0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 5, 0, 0, 1]},
            {"name": "Bone", "children": [2], "translation": [1, 0, 0]},
            {"name": "Bone", "children": [3], "translation": [0, 1, 0], "rotation": [0.6, 0, 0, 0.8]},
            {"translation": [0, 1, 0], "mesh": 0},
        ]));
        file.json["meshes"] = json!([{"primitives": [], "extras": {"targetNames": ["Smile"]}}]);
        let turns: Vec<_> =
            [0, 0, 0, 32_767, 0, 0, -32_768, 0].into_iter().flat_map(i16::to_le_bytes).collect();
        let (turns, weights) = (file.view(&turns), file.view(&[0, 255, 255, 51]));
        let (indices, moved) = (file.view(&[1]), file.view(&floats(&[0.0, 3.0, 0.0])));
        let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": moved}});
        let quantised = |view, component, kind, count| {
            json!({
                "bufferView": view, "componentType": component, "normalized": true,
                "type": kind, "count": count,
            })
        };
        let flat = [0.0; 3];
        file.take("All")
            .channel(1, "rotation", "LINEAR", &[0.0, 1.0], quantised(turns, 5122, "VEC4", 2))
            .channel(3, "weights", "LINEAR", &[0.0, 1.0], quantised(weights, 5121, "SCALAR", 4))
            .channel(
                2,
                "translation",
                "STEP",
                &[0.0, 0.5],
                json!({"componentType": 5126, "type": "VEC3", "count": 2, "sparse": sparse}),
            )
            .keys(
                1,
                "scale",
                "CUBICSPLINE",
                &[0.0, 1.0],
                [flat, [1.0; 3], flat, flat, [1.0, 2.0, 3.0], flat].as_flattened(),
            );
        file
    }
}
