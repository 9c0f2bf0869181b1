//! Stated limits, and memory that does not follow what a file claims.

use serde_json::json;

use crate::gltf_file::GltfFile;
use crate::support::*;

/// Runs under a cap of 256 MiB, where the system has one that covers all memory.
fn capped(folder: &Folder, arguments: &str) -> Run {
    if !cfg!(target_os = "linux") {
        return folder.run(&format!("blend {arguments}"));
    }
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "ulimit -v 262144 && exec \"$0\" blend $1", PROGRAM, arguments]);
    shell.current_dir(folder.path("")).output().unwrap().into()
}

#[track_caller]
fn refused(name: &str, content: String, message: &str) {
    assert_eq!(capped(&Folder::with(name, content), name).says(message).code, Some(1));
}

#[test]
fn four_billion_claimed_frames_cost_nothing() {
    let file = arm_bvh(&["0 1 0 0 0 0 0 0 0"]).replace("Frames: 1", "Frames: 4000000000");
    let run = capped(&Folder::with("a.bvh", file), "a.bvh");
    assert_eq!(run.says("says 4000000000, but the file has 1 row").table().rows.len(), 1);

    let mut file = GltfFile::sliding_box();
    file.json["accessors"][0]["count"] = 4_000_000_000u64.into();
    refused("a.gltf", file.text(), "it claims 4000000000 elements");
    file.json["accessors"][0]["bufferView"].take();
    refused("a.gltf", file.text(), "it claims 4000000000 elements");

    let mut file = GltfFile::new(json!([{}]));
    file.take("Long").keys(0, "scale", "STEP", &[4e9 / 30.0], &[1.0; 3]);
    refused("a.gltf", file.text(), "over the limit of 14400 s");
}

#[cfg(target_os = "linux")]
#[test]
fn a_lack_of_memory_is_an_error() {
    let mut file = GltfFile::new(json!([{}]));
    file.take("Long").keys(0, "scale", "STEP", &[14_000.0], &[1.0; 3]);
    refused("a.gltf", file.text(), "not enough memory for 420001 frames");
}

#[test]
fn many_clips_with_many_events_take_little_memory() {
    let events: String = (0..20_000).map(|at| format!("{},e{at}\n", f64::from(at) / 2e4)).collect();
    let clips = "builtin:walk,events=a.csv ".to_owned() + &"builtin:run,weight=0 ".repeat(100);
    let run = capped(&Folder::with("a.csv", events), &(clips + "--sync --seconds 2.2 --fps 10"));
    assert_near(&run.table().column("Hips.Position.Z")[22..], &[264.0], 0.01);
}

#[test]
fn nesting_100_000_deep_is_refused() {
    let joints = "JOINT a\n{\nOFFSET 0 1 0\n".repeat(100_000);
    refused(
        "a.bvh",
        format!("HIERARCHY\n{joints}"),
        "line 3002: 1001 levels of joints are over the limit of 1000",
    );

    for (depth, message) in [
        (100_000, "100001 joints are over the limit of 65535"),
        (2000, "node 1000: 1001 levels of joints are over the limit of 1000"),
    ] {
        let nodes = (1..=depth).map(|child| json!({"children": [child]})).chain([json!({})]);
        let mut file = GltfFile::new(nodes.collect());
        file.take("Deep").keys(depth, "scale", "STEP", &[0.0], &[1.0; 3]);
        refused("a.gltf", file.text(), message);
    }
    refused("a.gltf", format!("{{\"nodes\":{}", "[".repeat(100_000)), "not valid glTF");
}

#[test]
fn a_row_of_20_million_cells_over_many_lines_is_refused() {
    let row = format!("\"\n\"{}", ",".repeat(100_000)).repeat(200);
    refused(
        "a.csv",
        format!("a,b\n1,2\n{row}"),
        "line 3: the row is over the limit of 64 MiB or 1048576 cells",
    );
}

#[test]
fn other_limits_are_stated() {
    let joints = "JOINT a { OFFSET 0 0 0 }\n".repeat(65_535);
    refused(
        "a.bvh",
        format!("HIERARCHY ROOT a {{ OFFSET 0 0 0\n{joints}"),
        "65536 joints are over the limit of 65535",
    );
    refused(
        "a.bvh",
        format!("HIERARCHY\n{}", "a".repeat(17 << 20)),
        "line 2 is over the limit of 16 MiB",
    );

    let columns: String = (0..600_000).map(|joint| format!("{joint}.Pos.X,")).collect();
    refused("a.csv", columns, "more joints than the limit of 65535");

    let folder = Folder::new();
    std::fs::File::create(folder.path("a.bvh")).unwrap().set_len((1 << 30) + 1).unwrap();
    assert_eq!(capped(&folder, "a.bvh").says("over the limit of 1024 MiB").code, Some(1));
    folder.fails("blend builtin:walk --seconds 1e300", 1, "rows are over the limit");
}

#[cfg(target_os = "linux")]
#[test]
fn ten_times_the_seconds_take_no_more_memory() {
    use std::io::{BufRead, BufReader};

    // Stops reading near the end, so that the command waits on its pipe while it is measured.
    let peak_kib = |seconds: usize| {
        let folder = Folder::new();
        let mut command =
            folder.command(&format!("blend builtin:walk builtin:run --sync --seconds {seconds}"));
        let mut child = command
            .stdout(std::process::Stdio::piped())
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        lines.nth(60 * seconds - 300).unwrap().unwrap();
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        drop(lines);
        child.wait().unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmPeak:")).unwrap();
        peak.trim().trim_end_matches(" kB").parse::<u64>().unwrap()
    };
    let (short, long) = (peak_kib(10), peak_kib(100));
    assert!(long <= short + 16, "{short} KiB, then {long} KiB");
}
