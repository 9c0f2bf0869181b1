//! The inputs and expected values of O3DE's own sync track tests.

use blendlane::sync::{Direction, Event, Segment, Track, hash};
use serde_json::{Value, json};

/// Each case of one kind, with its track.
fn cases(kind: &str) -> Vec<(Value, Track)> {
    let folder = std::env::var("BLENDLANE_DATA").expect("BLENDLANE_DATA names the data folder");
    let text = std::fs::read_to_string(format!("{folder}/cases/o3de_sync.json")).unwrap();
    let file: Value = serde_json::from_str(&text).unwrap();
    let cases = file[kind].as_array().unwrap();
    assert!(!cases.is_empty());
    let track = |case: &Value| {
        let events = file["tracks"][case["track"].as_str().unwrap()].as_array().unwrap();
        let events = events.iter().map(|event| {
            let mirror_id = event.get("mirror_id").unwrap_or(&event["id"]);
            Event::from_hashes(number(&event["time"]), id(&event["id"]), id(mirror_id))
        });
        Track::new(number(&case["duration"]), events).unwrap()
    };
    cases.iter().map(|case| (case.clone(), track(case))).collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn id(value: &Value) -> u64 {
    hash(value.as_str().unwrap())
}

fn assert_segment(found: Option<Segment>, case: &Value) {
    assert_eq!(json!(found.map(|segment| segment.events())), case["expected"], "{case}");
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn segments_at_a_time() {
    for (case, track) in cases("find_segment") {
        assert_segment(track.segment_at(number(&case["time"])), &case);
    }
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn segments_with_a_pair_of_hashes() {
    for (case, track) in cases("find_matching_pair") {
        let found = track.find_segment(
            number(&case["start_index"]) as usize,
            [0, 1].map(|end| id(&case["wanted_ids"][end])),
            if case["direction"] == "forward" { Direction::Forward } else { Direction::Backward },
            case["mirror"] == true,
        );
        assert_segment(found, &case);
    }
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn events_crossed() {
    for (case, track) in cases("point_events_fired") {
        let (from, to) = (number(&case["from"]), number(&case["to"]));
        let sign = if case["direction"] == "forward" { 1.0 } else { -1.0 };
        let seconds = sign * (sign * (to - from)).rem_euclid(track.duration());
        let crossings = track.step(from, seconds).unwrap().crossings();
        let times: Vec<f64> = crossings.map(|index| track.events()[index].time()).collect();
        assert_eq!(json!(times), case["expected_times"], "{case}");
    }
}
