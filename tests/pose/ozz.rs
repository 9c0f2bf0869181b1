//! The inputs and expected values of ozz-animation's own blending tests.

use blendlane::Mode;
use blendlane::pose::{Settings, SignRule, Transform};
use serde_json::Value;

use crate::common::quat::{assert_same_rotation, widen};
use crate::support::{OwnedLayer, assert_near, blend_with};

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> f32 {
    value.as_f64().unwrap() as f32
}

fn numbers<T: TryFrom<Vec<f32>, Error: std::fmt::Debug>>(value: &Value) -> T {
    list(value).iter().map(number).collect::<Vec<_>>().try_into().unwrap()
}

fn joints(pose: &Value) -> Vec<Transform> {
    let joint = |joint: &Value| Transform {
        translation: numbers(&joint["translation"]),
        rotation: numbers(&joint["rotation"]),
        scale: numbers(&joint["scale"]),
    };
    list(pose).iter().map(joint).collect()
}

fn layers(mode: Mode, layers: &Value) -> impl Iterator<Item = OwnedLayer> {
    list(layers).iter().map(move |layer| OwnedLayer {
        mode,
        joints: joints(&layer["pose"]),
        weight: number(&layer["weight"]),
        mask: layer.get("joint_weights").map(numbers),
    })
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn all_21_cases_pass() {
    let folder = std::env::var("BLENDLANE_DATA").expect("BLENDLANE_DATA names the data folder");
    let text = std::fs::read_to_string(format!("{folder}/cases/ozz_blend.json")).unwrap();
    let file: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(list(&file["cases"]).len(), 21);
    for case in list(&file["cases"]) {
        println!("{}", case["name"]);
        let layers: Vec<_> = layers(Mode::Absolute, &case["layers"])
            .chain(layers(Mode::Additive, &case["additive_layers"]))
            .collect();
        let settings = Settings::new().with_threshold(number(&case["threshold"])).unwrap();
        assert_eq!(settings.sign_rule(), SignRule::Shortest);
        let results = blend_with(settings, &joints(&case["rest_pose"]), &layers);
        assert_eq!(results.len(), list(&case["expected"]).len());
        for (result, expected) in results.iter().zip(list(&case["expected"])) {
            for (part, value) in expected.as_object().unwrap() {
                match part.as_str() {
                    "translation" => assert_near(result.translation, widen(numbers(value)), 1e-5),
                    "rotation" => assert_same_rotation(result.rotation, numbers(value), 2e-4),
                    "scale" => assert_near(result.scale, widen(numbers(value)), 1e-5),
                    other => panic!("unknown part {other}"),
                }
            }
        }
    }
}
