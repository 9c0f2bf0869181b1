//! Clips as games have them: authored in the game's axes, at their own rate, and often no cycle.

use blendlane::Mode;
use blendlane::pack::Pack;
use blendlane::pose::{Animator, Layer, Matrix, Wrap};
use glam::{Mat4, Quat, Vec3};
use serde_json::json;

use crate::gltf_file::{GltfFile, floats};
use crate::packs::load;
use crate::support::*;

/// A figure 170 tall, for one second. Each row is the hips' place and heading, and a foot's X.
fn figure(row: impl Fn(f64) -> [f64; 5]) -> String {
    let rows = (0..=10).map(|frame| row(f64::from(frame) / 10.0).map(|x| x.to_string()).join(" "));
    format!(
        "HIERARCHY ROOT Hips {{ OFFSET 0 0 0 CHANNELS 4 Xposition Yposition Zposition Yrotation
        JOINT Head {{ OFFSET 0 70 0 }} JOINT Foot {{ OFFSET 10 -100 0 CHANNELS 1 Xposition }} }}
        MOTION\nFrame Time: 0.1\n{}",
        rows.collect::<Vec<_>>().join("\n")
    )
}

fn forward() -> Folder {
    Folder::with("forward.bvh", figure(|t| [0.0, 100.0, 100.0 * t, 0.0, 10.0]))
}

/// `Prop`, under `Base`, at these heights.
fn prop(interpolation: &str, times: &[f32], ys: &[f32]) -> Folder {
    let mut file = GltfFile::new(json!([{"name": "Base", "children": [1]}, {"name": "Prop"}]));
    let values: Vec<_> = ys.iter().flat_map(|&y| [0.0, y, 0.0]).collect();
    file.take("take").keys(1, "translation", interpolation, times, &values);
    Folder::with("a.gltf", file.text())
}

/// The words of the table's row for a clip: seconds, how it plays, speed, bytes and error.
fn row_of(run: &Run, clip: &str) -> Vec<String> {
    let row = run.stdout.lines().find_map(|line| line.strip_prefix(&format!("{clip}  ")));
    row.unwrap().split_whitespace().map(Into::into).collect()
}

#[test]
fn a_strafe_with_turned_hips_goes_sideways_and_a_cut_goes_forward() {
    let folder = forward();
    folder.write("strafe.bvh", figure(|t| [100.0 * t, 100.0, 0.0, 90.0, 10.0]));
    folder.write("cut.bvh", figure(|t| [300.0 + 100.0 * t, 100.0, 0.0, 90.0, 10.0]));
    let (sideways, ahead) = ([40.0, 100.0, 60.0], [0.0, 100.0, 100.0]);
    let cases = [
        ("strafe.bvh", sideways),
        ("strafe.bvh,facing=body", ahead),
        ("cut.bvh", ahead),
        ("cut.bvh,facing=authored", sideways),
    ];
    for (clip, end) in cases {
        let run = folder.ok(&format!("blend forward.bvh,weight=0.6 {clip},weight=0.4 --seconds 1"));
        assert_at(run.table().path("Hips")[10], end);
        assert_eq!(run.stderr.contains("turned 90.0 degrees to face forward"), clip == "cut.bvh");
    }
    // This cut starts at the origin, but its take does not.
    folder.write("past.bvh", figure(|t| [200.0 * t - 100.0, 100.0, 0.0, 90.0, 10.0]));
    let mixed = folder.blend("forward.bvh past.bvh,frames=5.. --seconds 1");
    assert_at(mixed.path("Hips")[10], [0.0, 100.0, 150.0]);
}

#[test]
fn an_idles_foot_stays_planted() {
    let sway = |t: f64| 8.0 * (std::f64::consts::TAU * t).sin();
    let folder = Folder::with("a.bvh", figure(|t| [sway(t), 100.0, 0.0, 0.0, 10.0 - sway(t)]));
    let table = folder.blend("a.bvh --seconds 2 --root in-place --space model");
    assert_near(&table.column("Foot.Position.X"), &[10.0; 21], 1e-4);
}

#[test]
fn stairs_climb_along_the_axes_that_are_asked_for() {
    let folder = Folder::with("a.bvh", figure(|t| [0.0, 100.0 + 34.0 * t, 56.0 * t, 0.0, 10.0]));
    let heights =
        |clip| folder.blend(&format!("{clip} --seconds 3 --fps 1")).column("Hips.Position.Y");
    assert_near(&heights("a.bvh"), &[100.0, 134.0, 168.0, 202.0], 1e-4);
    assert_near(&heights("a.bvh,loop,root-motion=x+z"), &[100.0; 4], 1e-4);

    folder.ok("pack a.bvh,once,root-motion=z -o a.blendlane");
    folder.ok("pack a.blendlane -o a.blendlane");
    let velocity = load(&folder, "a.blendlane").clips()[0].root_motion().unwrap().velocity();
    assert_near(&velocity, &[0.0, 0.0, 56.0], 1e-3);
    folder.fails("blend a.bvh,root-motion=xz", 2, "join them as in x+z+turn");
}

#[test]
fn joints_beside_the_hips_go_with_them() {
    let rig = |rows: [&str; 3]| {
        format!(
            "HIERARCHY ROOT root {{ OFFSET 0 0 0 CHANNELS 1 Yrotation
            JOINT pelvis {{ OFFSET 0 90 0 CHANNELS 2 Yposition Zposition JOINT head {{ OFFSET 0 70 0 }} }}
            JOINT foot {{ OFFSET 10 0 0 CHANNELS 1 Zposition }}
            JOINT camera {{ OFFSET 0 160 100 CHANNELS 1 Yrotation }} }}
            MOTION\nFrame Time: 0.5\n{}",
            rows.join("\n")
        )
    };
    let folder = Folder::with("turn.bvh", rig(["0 90 0 0 0", "45 88 0 0 0", "90 90 0 0 0"]));
    let table = folder.blend("turn.bvh --seconds 2 --space model");
    assert_at(table.path("camera")[2], [100.0, 160.0, 0.0]);
    assert_at(table.path("camera")[4], [0.0, 160.0, -100.0]);

    folder.write("walk.bvh", rig(["0 90 0 0 0", "0 88 50 80 0", "0 90 100 100 0"]));
    let table = folder.blend("walk.bvh --seconds 3 --space model");
    let ends = ["pelvis", "foot", "camera"].map(|joint| table.path(joint)[5].z);
    assert_near(&ends, &[250.0, 280.0, 350.0], 1e-3);
}

#[test]
fn a_plain_root_starts_again_on_every_loops_first_row() {
    let places = blend("builtin:walk --seconds 22 --root plain --joints Hips").path("Hips");
    assert_near(&places.iter().step_by(66).map(|at| at.z).collect::<Vec<_>>(), &[0.0; 21], 1e-4);
}

#[test]
fn keys_are_packed_at_their_own_rate() {
    let times: Vec<_> = (0..=24u8).map(|key| f32::from(key) / 24.0).collect();
    let folder =
        prop("LINEAR", &times, &(0..=24).map(|key| f32::from(key == 6)).collect::<Vec<_>>());
    folder.ok("pack a.gltf,once -o a.blendlane");
    assert_near(
        &folder.blend("a.blendlane").column("Prop.Position.Y")[5..8],
        &[0.0, 1.0, 0.0],
        1e-4,
    );
}

#[test]
fn held_keys_stay_held_in_a_pack() {
    let folder = prop("STEP", &[0.0, 0.5, 1.0], &[0.0, 10.0, 0.0]);
    for key in [",once", ""] {
        folder.ok(&format!("pack a.gltf{key} -o a.blendlane"));
        let heights = folder.blend("a.blendlane --fps 60 --seconds 1").column("Prop.Position.Y");
        assert_near(&heights[29..31], &[0.0, 10.0], 1e-3);
    }
}

#[test]
fn a_wider_tolerance_gives_a_smaller_pack_within_it() {
    let folder = Folder::new();
    let [fine, coarse] = [0.01, 0.5].map(|tolerance| {
        let run = folder.ok(&format!("pack builtin:walk --tolerance {tolerance} -o a.blendlane"));
        assert!(row_of(&run, "walk")[4].parse::<f64>().unwrap() <= 1.1 * tolerance);
        folder.path("a.blendlane").metadata().unwrap().len()
    });
    assert!(coarse < fine, "{coarse} and {fine}");
    folder.fails("pack builtin:walk --tolerance -1 -o a.blendlane", 2, "must not be negative");
}

#[test]
fn the_reported_error_counts_resampling_and_seams() {
    let error = |folder: &Folder, clip| {
        let run = folder.ok(&format!("pack {clip} -o a.blendlane"));
        row_of(&run, "take")[4].parse::<f64>().unwrap()
    };
    let spike = prop("LINEAR", &[0.0, 0.2, 0.25, 0.3, 1.0], &[0.0, 0.0, 4.0, 0.0, 0.0]);
    assert!(error(&spike, "a.gltf") < 1e-3);
    assert_near(&[error(&spike, "a.gltf,rate=10")], &[4.0], 0.11);
    let open = prop("LINEAR", &[0.0, 0.5, 1.0], &[0.0, 4.0, 1.0]);
    assert_near(&[error(&open, "a.gltf,loop,root-motion=none")], &[1.0], 0.11);

    // As an `f32`, the last key's time is just past the last frame's. The seam is widest there.
    let times: Vec<_> = (1..=55u8).map(|key| f32::from(key) / 24.0).collect();
    let heights: Vec<_> = (1..=55).map(|key| f32::from(key == 55)).collect();
    assert!(error(&prop("LINEAR", &times, &heights), "a.gltf,loop,root-motion=none") >= 1.0);
}

#[test]
fn a_loop_runs_from_its_first_key_and_loses_none_to_a_low_output_rate() {
    let mut file = GltfFile::new(json!([{"name": "Hips"}]));
    file.take("Run").keys(
        0,
        "translation",
        "LINEAR",
        &[1.0 / 30.0, 16.0 / 30.0],
        &[0., 1., 0., 0., 1., 1.5],
    );
    let table = Folder::with("a.gltf", file.text()).blend("a.gltf --seconds 8");
    assert_near(&table.column("Hips.Position.Z")[240..], &[24.0], 1e-4);

    let folder = prop("LINEAR", &[0.0, 0.8, 1.0, 1.2, 1.5], &[0.0, 0.0, 10.0, 0.0, 0.0]);
    let heights = folder.blend("a.gltf --seconds 2 --fps 1").column("Prop.Position.Y");
    assert_near(&heights, &[0.0, 10.0, 0.0], 1e-4);
}

#[test]
fn a_cycle_that_stops_a_frame_short_gets_that_frame_and_is_not_bent() {
    let angle = |frame: u8| 30.0 * (f64::from(frame) * std::f64::consts::TAU / 20.0).sin();
    let swing = |last: u8, extra: f64| {
        let angle = |frame| angle(frame) + if frame == last { extra } else { 0.0 };
        let rows: Vec<_> =
            (0..=last).map(|frame| format!("0 1 {frame} 0 0 0 {} 0 0", angle(frame))).collect();
        arm_bvh(&rows.iter().map(|row| &**row).collect::<Vec<_>>())
    };
    let folder = Folder::with("open.bvh", swing(19, 0.0));
    folder.write("closed.bvh", swing(20, 0.0));
    folder.write("past.bvh", swing(20, 5.0));
    let open = folder.ok("blend open.bvh --seconds 6 --space model");
    open.says("one frame short");
    assert!(open.table().distance(&folder.blend("closed.bvh --seconds 6 --space model")) < 1e-4);

    let cases = [
        ("open.bvh", "2.000"),
        ("open.bvh,open-loop", "2.000"),
        ("open.bvh,loop", "1.900"),
        ("closed.bvh", "2.000"),
        ("closed.bvh,frames=..19", "1.900"),
        ("past.bvh", "2.000"),
    ];
    for (clip, seconds) in cases {
        folder.ok(&format!("pack {clip},name=swing -o a.blendlane"));
        let again = folder.ok("pack a.blendlane -o a.blendlane");
        assert_eq!(row_of(&again, "swing")[..3], [seconds, "loop", "10.000"], "{clip}");
    }
}

#[test]
fn a_clip_that_is_no_cycle_is_packed_as_it_is_and_the_table_says_so() {
    let folder = forward();
    let fall = (0..=10)
        .map(|frame| format!("0 {} 0 0 {} 0 0 0 0", 1.0 - 0.08 * f64::from(frame), 9 * frame));
    folder.write(
        "death.bvh",
        arm_bvh(&fall.collect::<Vec<_>>().iter().map(|row| &**row).collect::<Vec<_>>()),
    );
    folder.write("nod.bvh", arm_bvh(&["0 1 0 0 0 0 0 0 0", "0 1 0 0 0 0 0 4 0"]));
    let run = folder.ok("pack death.bvh nod.bvh death.bvh,frames=10,name=dead -o a.blendlane");
    assert_eq!((run.stderr.as_str(), run.stdout.lines().count()), ("", 5));
    assert_eq!(
        ["death", "nod", "dead"].map(|clip| row_of(&run, clip)[1].clone()),
        ["once", "once", "pose"]
    );
    let [packed, source] = ["a.blendlane,take=0", "death.bvh"]
        .map(|clip| folder.blend(&format!("{clip} --space model")));
    assert!(packed.distance(&source) <= row_of(&run, "death")[4].parse::<f64>().unwrap() + 1e-6);
    // A single frame plays beside any other clip.
    assert_eq!(folder.blend("a.blendlane,take=0 a.blendlane,take=dead --sync").rows.len(), 11);

    let run = folder.ok("pack forward.bvh -o a.blendlane");
    assert_eq!(row_of(&run, "forward")[..3], ["1.000", "loop", "100.000"]);
}

#[test]
fn a_model_gives_the_skeleton_its_bone_lengths_and_skins() {
    let nodes = |length: f64| json!([{"name": "Hand", "translation": [0, length, 0]}, {"name": "Arm", "children": [0]}]);
    let binds = [Mat4::from_rotation_x(0.5), Mat4::from_translation([1.0, 2.0, 3.0].into())];
    let mut model = GltfFile::new(nodes(1.0));
    let view = model.view(&floats(binds.map(|bind| bind.to_cols_array()).as_flattened()));
    model.json["accessors"] =
        json!([{"bufferView": view, "componentType": 5126, "type": "MAT4", "count": 2}]);
    model.json["skins"] = json!([{"name": "Body", "joints": [0, 1], "inverseBindMatrices": 0}]);
    let (mut wave, turn) = (GltfFile::new(nodes(1.05)), Quat::from_rotation_z(1.0));
    wave.take("Wave").keys(0, "rotation", "STEP", &[0.0], &turn.to_array());
    let folder = Folder::with("model.gltf", model.text());
    folder.write("wave.gltf", wave.text());
    folder.ok("pack --skeleton model.gltf wave.gltf -o a.blendlane");
    folder.ok("pack a.blendlane -o a.blendlane");

    let pack = load(&folder, "a.blendlane");
    let (layers, mut matrices) =
        ([Layer::new(Mode::Absolute, &pack.clips()[0], 1.0)], [Matrix::default(); 2]);
    Animator::new(pack.skeleton()).skin_matrices(&layers, &pack.skins()[0], &mut matrices).unwrap();
    let hand = Mat4::from_rotation_translation(turn, [0.0, 1.0, 0.0].into());
    for (found, expected) in matrices.iter().zip([hand * binds[0], binds[1]]) {
        assert!(Mat4::from_cols_array_2d(found).abs_diff_eq(expected, 1e-3), "{found:?}");
    }
    folder.write("face.csv", "Smile\n1\n");
    folder.fails("pack --skeleton face.csv wave.gltf -o b.blendlane", 1, "needs a hierarchy");
}

#[test]
fn an_additive_clip_is_packed_with_its_reference() {
    let folder = Folder::with("lean.bvh", arm_bvh(&["0 1 0 0 0 0 30 0 0", "0 1 0 0 0 0 80 0 0"]));
    folder.write("base.bvh", arm_bvh(&["0 2 0 0 0 0 10 0 0"; 2]));
    folder.ok("pack lean.bvh,mode=additive -o a.blendlane");
    folder.ok("pack a.blendlane -o a.blendlane");
    let pack = load(&folder, "a.blendlane");
    let arm = pack.clips()[0].reference().unwrap().0.get(1).unwrap().rotation;
    assert!(Quat::from_array(arm).abs_diff_eq(Quat::from_rotation_z(30f32.to_radians()), 1e-4));
    for line in ["base.bvh {},mode=additive --space model", "{} --space model"] {
        let [packed, source] =
            ["a.blendlane", "lean.bvh"].map(|clip| folder.blend(&line.replace("{}", clip)));
        assert!(packed.distance(&source) < 1e-3, "{line}");
    }
}

#[test]
fn a_pack_of_lone_joints_keeps_its_hierarchy() {
    let mut file = GltfFile::new(json!([{"name": "Door"}, {"name": "Gate"}]));
    file.take("Open").keys(0, "scale", "STEP", &[0.0], &[1.0; 3]).keys(
        1,
        "scale",
        "STEP",
        &[0.0],
        &[1.0; 3],
    );
    let folder = Folder::with("a.gltf", file.text());
    folder.ok("pack a.gltf,once -o a.blendlane");
    folder.ok("blend a.blendlane -o a.bvh");
    assert!(folder.read("a.bvh").contains("JOINT Gate"));
}

#[test]
fn a_mirrored_run_keeps_its_direction_when_the_default_pose_is_in_mid_stride() {
    let pitch = |angle: f32| Quat::from_rotation_x(angle).to_array();
    let mut file = GltfFile::new(json!([
        {"name": "Hips", "rotation": Quat::from_rotation_y(-1.57).to_array(), "children": [1, 2]},
        {"name": "LeftLeg", "translation": [0.2, 0, 0], "rotation": pitch(-0.35), "children": [3]},
        {"name": "RightLeg", "translation": [-0.2, 0, 0], "rotation": pitch(0.35), "children": [4]},
        {"name": "LeftKnee", "translation": [0, -0.4, 0]},
        {"name": "RightKnee", "translation": [0, -0.4, 0]},
    ]));
    file.take("Run").keys(0, "translation", "LINEAR", &[0.0, 1.0], &[0., 1., 0., 0., 1., 3.]);
    for (node, angle) in [(0, 0.0), (1, 0.5), (2, 0.0)] {
        file.keys(
            node,
            "rotation",
            "LINEAR",
            &[0.0, 1.0],
            [pitch(0.0), pitch(angle)].as_flattened(),
        );
    }
    let folder = Folder::with("a.gltf", file.text());
    let [plain, mirrored] =
        ["", ",mirror"].map(|key| folder.blend(&format!("a.gltf{key} --fps 1 --space model")));
    assert_at(mirrored.path("Hips")[1], [0.0, 1.0, 3.0]);
    let [x, y, z] = plain.path("LeftKnee")[1].to_array();
    assert_at(mirrored.path("RightKnee")[1], [-x, y, z]);
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn real_characters_pack_quietly_and_only_their_cycles_loop() {
    let folder = Folder::new();
    let pack = |file: &str| -> (Run, Pack) {
        (
            folder.ok(&format!("pack $DATA/game/{file}.glb -o a.blendlane")),
            load(&folder, "a.blendlane"),
        )
    };
    let (run, knight) = pack("Knight");
    assert_eq!(
        (run.stderr.as_str(), run.stdout.lines().count(), knight.skins().len()),
        ("", 78, 1)
    );
    let plays = |name| knight.clip(name).map(|clip| (clip.wrap(), clip.root_motion().is_some()));
    for name in ["Death_A", "Death_B", "Sit_Chair_Down", "Sit_Floor_Down", "Lie_Down"] {
        assert_eq!(plays(name), Some((Wrap::Clamp, false)), "{name}");
    }
    assert_eq!(
        [plays("Idle"), plays("Dodge_Left")],
        [Some((Wrap::Loop, true)), Some((Wrap::Clamp, true))]
    );
    assert_near(
        &knight.clip("Dodge_Left").unwrap().root_motion().unwrap().velocity(),
        &[1.25, 0.0, 0.0],
        1e-3,
    );
    assert_eq!(row_of(&pack("bird").0, "Flap")[..2], ["0.583", "loop"]);

    let (run, _) = pack("snake");
    // Its head stays low and level, but is no root bone.
    assert_eq!(row_of(&run, "Side winding")[1..3], ["loop", "0.000"]);
    for open in ["Bite", "Dance", "Hit", "Idle", "Side winding"] {
        assert!(row_of(&run, open)[4].parse::<f64>().unwrap() < 3e-3, "{open}");
    }
    let [packed, source] = ["a.blendlane", "$DATA/game/snake.glb"]
        .map(|file| folder.blend(&format!("{file},take=Death --space model")));
    let error: f64 = row_of(&run, "Death")[4].parse().unwrap();
    assert!(packed.distance(&source) <= error + 1e-6 && error < 1e-3);
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn an_animator_stays_within_the_reported_error() {
    let (folder, run) = (Folder::new(), "$DATA/gltf/Fox.glb,take=Run");
    let report = folder.ok(&format!("pack {run} -o a.blendlane"));
    let (pack, error) = (load(&folder, "a.blendlane"), row_of(&report, "Run")[4].parse().unwrap());
    let (skeleton, clip) = (pack.skeleton(), &pack.clips()[0]);
    let source = folder.blend(&format!("{run} --space model --fps {}", clip.rate()));
    let paths: Vec<_> = skeleton.names().iter().map(|joint| source.path(joint)).collect();
    let mut matrices = vec![Matrix::default(); skeleton.len()];
    for frame in 0..source.rows.len() {
        let time = frame as f64 / clip.rate();
        let layer = Layer::new(Mode::Absolute, clip, 1.0).at(time, Wrap::Clamp);
        Animator::new(skeleton).model_matrices(&[layer], &mut matrices).unwrap();
        for (matrix, path) in matrices.iter().zip(&paths) {
            let miss = Vec3::from_slice(&matrix[3]).as_dvec3().distance(path[frame]);
            assert!(miss <= error, "frame {frame}: {miss} is over {error}");
        }
    }
}
