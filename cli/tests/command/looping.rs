//! Loops, root motion and sync.

use glam::DQuat;

use crate::support::*;

/// Goes 2 along Z in each loop of 0.2 s, from (5, 1, 0).
fn stepper() -> Folder {
    Folder::with(
        "a.bvh",
        arm_bvh(&["5 1 0 0 0 0 0 0 0", "5 2 1 0 0 0 30 0 0", "5 1 2 0 0 0 0 0 0"]),
    )
}

#[test]
fn the_root_travels_restarts_or_stays() {
    let cases = [
        ("", [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]),
        ("--root plain", [0.0, 1.0, 0.0, 1.0, 0.0, 1.0]),
        ("--root in-place", [0.0; 6]),
    ];
    for (flag, expected) in cases {
        let table = stepper().blend(&format!("a.bvh --seconds 0.5 {flag}"));
        assert_near(&table.column("Hips.Position.Z"), &expected, 1e-5);
        assert_near(&table.column("Hips.Position.Y"), &[1.0, 2.0, 1.0, 2.0, 1.0, 2.0], 1e-5);
        assert_near(&table.column("Hips.Position.X"), &[5.0; 6], 1e-5);
    }
}

#[test]
fn travel_follows_the_blend_rule() {
    let cases = [
        ("a.bvh,weight=0.5", 5.0),
        ("a.bvh,weight=0.5 --threshold 0.1", 10.0),
        ("a.bvh a.bvh,frames=0,mode=override,weight=0.25", 7.5),
        ("a.bvh a.bvh,frames=0,mode=override,mask=Arm", 10.0),
        ("a.bvh a.bvh,mode=additive,weight=1.5", 25.0),
        ("a.bvh a.bvh,mode=additive,weight=-1", 0.0),
    ];
    for (clips, distance) in cases {
        assert_near(
            &stepper().blend(&format!("{clips} --seconds 1")).column("Hips.Position.Z")[10..],
            &[distance],
            1e-4,
        );
    }
}

#[test]
fn clips_that_face_different_ways_do_not_veer() {
    let folder = stepper();
    folder.write(
        "b.bvh",
        arm_bvh(&["0 1 7 -90 0 0 0 0 0", "-1 1 7 -90 0 0 0 0 0", "-2 1 7 -90 0 0 0 0 0"]),
    );
    assert_at(folder.blend("a.bvh b.bvh --seconds 1").path("Hips")[10], [5.0, 1.0, 10.0]);
}

#[test]
fn a_turn_adds_up_over_the_loops() {
    let folder = Folder::with("a.bvh", arm_bvh(&["0 1 0 0 0 0 0 0 0", "0 1 1 90 0 0 0 0 0"]));
    let path = folder.blend("a.bvh --seconds 0.4").path("Hips");
    assert_at(path[2], [1.0, 1.0, 1.0]);
    assert_at(path[4], [0.0, 1.0, 0.0]);
}

#[test]
fn the_seam_is_spread_over_the_loop() {
    let rows = ["0 1 0 0 0 0 0 0 0", "0 1 0 0 0 0 50 0 0", "0 1 0 0 0 0 20 0 0"];
    let turns =
        Folder::with("a.bvh", arm_bvh(&rows)).blend("a.bvh,loop --seconds 0.3").rotations("Arm");
    let degrees: Vec<_> =
        turns.iter().map(|turn| turn.angle_between(DQuat::IDENTITY).to_degrees()).collect();
    assert_near(&degrees, &[0.0, 40.0, 0.0, 40.0], 0.01);
}

#[test]
fn sync_keeps_the_stride() {
    let folder = Folder::new();
    let line = "blend builtin:walk builtin:run --seconds 9 --space model";
    let run = folder.ok(&format!("{line} --sync"));
    let least = |table: Table| table.strides(54.0).into_iter().fold(f64::INFINITY, f64::min);
    let (together, apart) = (least(run.table()), least(folder.ok(line).table()));
    assert!(together > 65.0 && apart < 50.0, "{together} and {apart}");
    // 178 cm, the mean of the strides, in 0.9 s, the mean of the cycles.
    assert_near(&run.table().column("Hips.Position.Z")[540..], &[1780.0], 10.0);
}

#[test]
fn footfalls_are_found_where_the_built_in_clips_put_them() {
    let folder = Folder::new();
    folder.ok("blend builtin:walk --root in-place -o in-place.bvh");
    let cases = [
        ("builtin:walk", [11.0, 44.0]),
        ("builtin:walk,mirror", [44.0, 11.0]),
        ("in-place.bvh", [11.0, 44.0]),
        ("builtin:run", [35.0, 14.0]),
    ];
    for (clip, frames) in cases {
        assert_near(&folder.footfalls(clip).concat(), &frames, 1.0);
    }
}

#[test]
fn a_masked_layer_does_not_change_the_pace() {
    let table = blend("builtin:walk builtin:run,mode=override,mask=Spine --sync --seconds 2.2");
    assert_near(&table.column("Hips.Position.Z")[132..], &[264.0], 0.01);
    let line = "builtin:walk builtin:run,mode=override,mask=Spine --sync --root plain --seconds 1";
    assert_near(&blend(line).column("Hips.Position.Z")[60..], &[120.0], 0.01);
}

/// The built-in walk under a fixed joint that stands it up along Z.
fn z_up_walk() -> Folder {
    let folder = Folder::new();
    folder.ok("blend builtin:walk -o y.bvh");
    let text = folder
        .read("y.bvh")
        .replace("ROOT", "ROOT Stand { OFFSET 0 0 0 CHANNELS 1 Xrotation\nJOINT")
        .replace("MOTION", "}\nMOTION");
    let starts_row =
        |line: &str| line.starts_with(|letter: char| letter.is_ascii_digit() || letter == '-');
    let lines = text
        .lines()
        .map(|line| if starts_row(line) { format!("90 {line}\n") } else { format!("{line}\n") });
    folder.write("z.bvh", lines.collect::<String>());
    folder
}

#[test]
fn z_up_clips_sync_mirror_and_travel_like_y_up_ones() {
    let folder = z_up_walk();
    assert!(folder.ok("info z.bvh").stdout.contains("up:       Z"));
    for flags in ["--sync --seconds 3", "--root in-place", "--root travel"] {
        let [y_up, z_up] = ["y", "z"].map(|up| {
            folder.blend(&format!("{up}.bvh {up}.bvh,mirror,weight=0.5 {flags} --space model"))
        });
        for joint in y_up.joints() {
            let expected: Vec<_> = y_up
                .path(joint)
                .iter()
                .map(|point| glam::dvec3(point.x, -point.z, point.y))
                .collect();
            assert!(path_distance(&z_up.path(joint), &expected) < 0.01, "{joint} with {flags}");
        }
    }
    folder.ok("blend z.bvh y.bvh").says("y.bvh: it seems to have Y up, but z.bvh has Z up");
}

/// Two tables whose curve is their own time, until the seam is spread.
fn clocks() -> Folder {
    let folder = Folder::with("a.csv", "a\n0\n1\n2\n1\n0\n");
    folder.write("b.csv", "b\n9\n9\n0\n1\n2\n3\n4\n3\n2\n1\n0\n");
    folder.write("a.txt", "time,subject\n0,Left\n0.5,Right\n");
    folder.write("b.txt", "0.1,Right\n1.5,Right\n2.5,Left\n9,Right\n");
    folder
}

#[test]
fn event_times_count_from_the_files_first_frame() {
    let line = "a.csv,rate=4,events=a.txt b.csv,rate=4,frames=2..,events=b.txt";
    let table = clocks().blend(&format!("{line} --sync --seconds 1.5 --fps 4"));
    assert_near(
        &table.column("b"),
        &[0.0, 4.0 / 3.0, 8.0 / 3.0, 4.0, 8.0 / 3.0, 4.0 / 3.0, 0.0],
        1e-5,
    );
    assert_near(&table.column("a")[3..4], &[2.0], 1e-5);

    let mirrored = clocks().blend(&format!("{line},mirror --sync --seconds 1.5 --fps 4"));
    assert_near(&mirrored.column("b")[..1], &[4.0], 1e-5);
}

#[test]
fn in_sync_a_clip_with_no_events_keeps_its_own_clock_and_slows_no_other() {
    let folder = clocks();
    folder.write("idle.txt", "0.1,Breath\n");
    let line = "a.csv,rate=4,events=a.txt b.csv,rate=4,frames=2.. --seconds 4 --fps 4";
    let apart = folder.blend(line);
    for line in [line.into(), line.replace("2..", "2..,events=idle.txt")] {
        let table = folder.blend(&format!("{line} --sync"));
        assert_near(&table.column("a"), &apart.column("a"), 1e-5);
        assert_near(&table.column("b"), &apart.column("b"), 1e-5);
    }
}

#[test]
fn sync_says_when_it_has_nothing_to_go_by() {
    let folder = clocks();
    folder.write("other.txt", "0.1,Clap\n");
    folder
        .ok("blend a.csv,rate=4,events=a.txt b.csv,loop,events=other.txt --sync")
        .says("each keeps its own pace");
    folder.ok("blend a.csv,events=a.txt").says("does nothing without `--sync`");
    stepper().ok("blend a.bvh --sync").says("a.bvh: found no steps");
    folder.write("bad.txt", "0,Left\nsoon,Right\n");
    folder.fails("blend a.csv,events=bad.txt --sync", 1, "bad.txt: line 2");
}

#[test]
fn a_clip_that_is_no_cycle_plays_once_unless_it_is_told_to_loop() {
    let folder = Folder::with("a.bvh", arm_bvh(&["0 1 0 0 0 0 0 0 0", "0 1 0 0 0 0 90 0 0"]));
    for (key, message, last) in [("", "so it plays once", 1.0), (",loop", "looping spreads", 0.0)] {
        let run = folder.ok(&format!("blend a.bvh{key} --seconds 1"));
        run.says("ends far from where it starts").says(message);
        assert_near(&run.table().column("Arm.RotBasisX.Y")[10..], &[last], 1e-6);
    }
    folder.fails("blend a.bvh,loop,once", 2, "both `once` and `loop`");
}

#[test]
fn mirrored_events_change_side_in_any_letter_case_and_with_no_partner() {
    let folder = clocks();
    let b_at_start = |a_events: &str, b_events: &str| {
        folder.write("a.txt", a_events);
        folder.write("b.txt", b_events);
        let line = "a.csv,rate=4,events=a.txt b.csv,rate=4,frames=2..,events=b.txt,mirror";
        folder.blend(&format!("{line} --sync --seconds 0")).column("b")[0]
    };
    assert_eq!(b_at_start("0,LeftDown", "1.5,RightDown"), 4.0);
    assert_eq!(b_at_start("0,Foot_L\n0.5,Foot_R", "0.5,Foot_L\n1.5,Foot_R\n1.6,foot_r"), 4.0);
}

#[test]
fn events_that_cannot_be_what_was_meant_are_pointed_out() {
    let folder = clocks();
    folder.write("a.txt", "0,links\n2,rechts\n");
    let run = folder.ok("blend a.csv,rate=4,events=a.txt,mirror --sync");
    run.says("the event at 2.0 s is left out").says("no subject says left or right");
}

#[test]
fn a_curve_that_looping_would_bend_plays_once() {
    let folder = Folder::with("fade.csv", "Time,Smile\n0,0\n1,1\n2,1\n");
    folder
        .ok("blend builtin:walk fade.csv --seconds 3")
        .says("Smile ends far from where it starts");
    for sync in ["", " --sync"] {
        let table = folder.blend(&format!("builtin:walk fade.csv --seconds 3 --fps 2{sync}"));
        assert_eq!(table.column("Smile"), [0.0, 0.5, 1.0, 1.0, 1.0, 1.0, 1.0]);
    }
}

#[test]
fn a_clip_that_plays_once_holds_its_place_and_does_not_end_the_output() {
    let folder = Folder::with("step.bvh", arm_bvh(&["0 1 0 0 0 0 0 0 0", "2 1 0 0 0 0 0 0 0"]));
    for root in ["plain", "travel"] {
        let table = folder.blend(&format!("step.bvh,once --seconds 0.3 --root {root}"));
        assert_eq!(table.column("Hips.Position.X"), [0.0, 2.0, 2.0, 2.0]);
    }
    folder.write("face.csv", "Smile\n0.5\n");
    assert_eq!(folder.blend("step.bvh face.csv,once").column("Smile"), [0.5; 2]);
    assert_eq!(folder.blend("step.bvh,once face.csv,once").column("Smile"), [0.5; 2]);
}
