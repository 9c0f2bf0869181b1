//! Weights, modes, masks and mirroring.

use glam::{DQuat, DVec3};

use crate::support::*;

/// `a.bvh` stands at X = 10, and `b.bvh` goes from X = 20 to 24 and bends its arm.
fn two_clips() -> Folder {
    let folder = Folder::with("a.bvh", arm_bvh(&["10 1 0 0 0 0 0 0 0"; 4]));
    folder.write(
        "b.bvh",
        arm_bvh(&["20 1 0 0 0 0 30 0 0", "22 1 0 0 0 0 60 0 0", "24 1 0 0 0 0 90 0 0"]),
    );
    folder
}

#[test]
fn each_mode_follows_the_blend_rule() {
    let folder = two_clips();
    let cases = [
        ("a.bvh b.bvh", [15.0, 16.0, 17.0]),
        ("a.bvh,weight=3 b.bvh", [12.5, 13.0, 13.5]),
        ("b.bvh,weight=0.25", [5.0, 5.5, 6.0]),
        ("b.bvh,weight=0.25 --threshold 0.1", [20.0, 22.0, 24.0]),
        ("a.bvh b.bvh,mode=relative", [5.0, 6.0, 7.0]),
        ("a.bvh b.bvh,mode=override,weight=0.25", [12.5, 13.0, 13.5]),
        ("a.bvh b.bvh,mode=additive,weight=0.5", [10.0, 11.0, 12.0]),
        ("a.bvh b.bvh,mode=additive,weight=-1", [10.0, 8.0, 6.0]),
        ("a.bvh,weight=1..0 b.bvh,weight=0..1", [10.0, 16.0, 24.0]),
        ("b.bvh,frames=1.. --fps 20", [22.0, 23.0, 24.0]),
        ("b.bvh,frames=..1 --fps 20", [20.0, 21.0, 22.0]),
    ];
    for (arguments, expected) in cases {
        assert_near(&folder.blend(arguments).column("Hips.Position.X"), &expected, 1e-5);
    }
}

#[test]
fn an_additive_rotation_counts_from_its_first_frame() {
    let turned = two_clips().blend("a.bvh b.bvh,mode=additive").rotations("Arm")[2];
    assert!(rotation_distance(turned, DQuat::from_rotation_z(60f64.to_radians())) < 1e-6);
}

#[test]
fn masks_take_a_joint_and_all_below_it() {
    let (walk, run) = (blend("builtin:walk,frames=..42"), blend("builtin:run"));
    let mixed = blend("builtin:walk builtin:run,mode=override,mask=LeftArm,mask=rightfoot");
    for joint in mixed.joints() {
        let inside =
            ["LeftArm", "LeftForeArm", "LeftHand", "RightFoot", "RightToeBase"].contains(&joint);
        let pairs = mixed
            .rotations(joint)
            .into_iter()
            .zip(if inside { &run } else { &walk }.rotations(joint));
        assert!(largest(pairs.map(|(a, b)| rotation_distance(a, b))) < 1e-6, "{joint}");
    }
}

#[test]
fn one_clip_comes_out_frame_for_frame() {
    let rows: Vec<_> =
        (0..300).map(|frame| format!("{} 0 0 0 0 0 0 0 0", frame % 2 * 1000)).collect();
    let file =
        arm_bvh(&rows.iter().map(String::as_str).collect::<Vec<_>>()).replace("0.1", "0.0333667");
    let expected: Vec<_> = (0..300).map(|frame| f64::from(frame % 2 * 1000)).collect();
    assert_eq!(Folder::with("a.bvh", file).blend("a.bvh").column("Hips.Position.X"), expected);
}

#[test]
fn joints_match_by_name_and_the_unmatched_are_listed() {
    let folder = two_clips();
    folder.write("c.bvh", folder.read("b.bvh").replace("Hips", "HIPS").replace("Arm", "Wing"));
    let run = folder.ok("blend a.bvh c.bvh");
    run.says("c.bvh: 1 joint that the skeleton lacks, left out: Wing")
        .says("left to the other clips: Arm");
    assert_eq!(run.table().column("Hips.Position.X"), [15.0, 16.0, 17.0]);
    assert_eq!(run.table().rotations("Arm")[2], DQuat::IDENTITY);

    folder.write(
        "d.bvh",
        folder.read("b.bvh").replace("ROOT ", "ROOT x").replace("JOINT ", "JOINT x"),
    );
    folder.fails(
        "blend a.bvh d.bvh",
        1,
        "d.bvh: it shares no joints with the skeleton: it has xHips, xArm",
    );
}

#[test]
fn mirroring_swaps_the_sides() {
    let (plain, mirrored) =
        (blend("builtin:run --space model"), blend("builtin:run,mirror --space model"));
    for joint in plain.joints() {
        let partner = if joint.contains("Left") {
            joint.replace("Left", "Right")
        } else {
            joint.replace("Right", "Left")
        };
        let expected: Vec<_> =
            plain.path(&partner).iter().map(|point| point * DVec3::new(-1.0, 1.0, 1.0)).collect();
        assert!(path_distance(&mirrored.path(joint), &expected) < 1e-3, "{joint}");
    }
}

#[test]
fn mirroring_copes_with_bones_that_all_lie_along_x() {
    let leg = |side: &str, x: f32| {
        let turns = "CHANNELS 3 Zrotation Yrotation Xrotation";
        format!(
            "JOINT {side}Hip {{ OFFSET {x} 0 0 {turns} JOINT {side}Knee {{ OFFSET 4 0 0 {turns} JOINT {side}Foot {{ OFFSET 4 0 0 }} }} }}"
        )
    };
    let legs = [leg("Left", 1.0), leg("Right", -1.0)].join("\n");
    let file = format!(
        "HIERARCHY\nROOT Hips {{ OFFSET 0 0 0\n{legs} }}\nMOTION\nFrames: 1\nFrame Time: 1\n-80 -30 10 0 50 0 -95 10 0 0 5 0"
    );
    let folder = Folder::with("a.bvh", file);
    let (plain, mirrored) =
        (folder.blend("a.bvh --space model"), folder.blend("a.bvh,mirror --space model"));
    for (joint, partner) in [("LeftFoot", "RightFoot"), ("RightKnee", "LeftKnee")] {
        let [x, y, z] = plain.path(partner)[0].to_array();
        assert_at(mirrored.path(joint)[0], [-x, y, z]);
    }
}

#[test]
fn every_back_end_writes_the_same_text() {
    let folder = Folder::new();
    let line = "blend builtin:walk,weight=1..0 builtin:run,mirror builtin:run,mode=additive,mask=Spine --sync --space model";
    let expected = folder.ok(line).stdout;
    for backend in blendlane::Backend::ALL {
        let line = format!("{line} --backend {backend}");
        if backend.is_available() {
            assert!(folder.ok(&line).stdout == expected, "{backend}");
        } else {
            folder.fails(&line, 1, backend.name());
        }
    }
}

#[test]
fn bad_input_names_its_cause() {
    let folder = two_clips();
    folder.fails(
        "blend a.bvh b.bvh,mask=Hnad",
        1,
        "b.bvh: `mask=`: there is no joint `Hnad`; did you mean `Hand`?",
    );
    folder.fails("blend a.bvh --joints Hips,Arms", 1, "did you mean `Arm`?");
    folder.fails("blend a.bvh,frames=2..4", 1, "asks for frame 4, but the file has frames 0..3");
    folder.fails("blend a.bvh,take=Run", 1, "has no takes");
    folder.fails("blend a.bvh missing.bvh", 1, "missing.bvh: ");
    folder.fails("blend builtin:swim", 1, "only `builtin:walk` and `builtin:run`");
    folder.fails("blend a.bvh,weight=3e38 -o out.csv", 1, "`Hips` overflows");
}

#[test]
fn neither_a_pose_nor_a_weightless_clip_cuts_the_output_short() {
    let folder = two_clips();
    for (clip, rows) in [("b.bvh,weight=0", 4), ("b.bvh,frames=1", 4), ("b.bvh", 3)] {
        let run = folder.ok(&format!("blend {clip} a.bvh"));
        assert_eq!((run.table().rows.len(), run.stderr.as_str()), (rows, ""));
    }
}

#[test]
fn a_clip_in_other_units_or_with_a_useless_weight_is_pointed_out() {
    let folder = two_clips();
    for (name, offset) in [("cm.bvh", "OFFSET 0 100 0"), ("tall.bvh", "OFFSET 0.1 1.3 0")] {
        folder.write(name, folder.read("a.bvh").replace("OFFSET 0 1 0", offset));
    }
    folder.ok("blend a.bvh cm.bvh").says("cm.bvh: most of its bones differ");
    folder.ok("blend a.bvh b.bvh,weight=-1").says("b.bvh: a negative weight counts as 0");
    assert_eq!(folder.ok("blend a.bvh tall.bvh b.bvh,mode=additive,weight=-1").stderr, "");
}
