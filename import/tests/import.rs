//! The importer as a game's tools call it. The command's tests cover the formats in detail.
#![allow(clippy::disallowed_types, reason = "nothing here reaches a pack")]

use std::io;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use blendlane::pose::{Axis, Matrix, RootMotion, Wrap};
use blendlane::sync::{Event, hash};
use blendlane_import::{
    ClipRequest, ClipSet, ErrorKind, Format, Hints, MotionFile, Packer, ReadOptions, WarningKind,
};
use glam::Mat4;
use serde_json::json;

const LEGS: &str = "HIERARCHY\nROOT Hips { OFFSET 0 0 0 CHANNELS 1 Xposition
    JOINT Port { OFFSET 0 1 -1 CHANNELS 1 Zrotation }\nJOINT Starboard { OFFSET 0 -1 -1 } }
    MOTION\nFrames: 9\nFrame Time: 1\n0 0\n1 10\n2 20\n3 0\n";

fn read(name: &str, text: impl AsRef<[u8]>) -> Result<MotionFile, blendlane_import::Error> {
    MotionFile::from_bytes(name, text.as_ref(), &ReadOptions::new())
}

#[test]
fn bytes_give_a_skeleton_named_clips_curves_and_warnings() {
    let (legs, face) =
        (read("in/legs.bvh", LEGS).unwrap(), read("face.csv", "Smile\n1\n").unwrap());
    assert_eq!((legs.format(), face.has_hierarchy()), (Format::Bvh, false));
    let [warning] = legs.warnings() else { panic!("{:?}", legs.warnings()) };
    assert_eq!(warning.kind(), WarningKind::Doubt);
    assert!(warning.to_string().starts_with("in/legs.bvh: `Frames:` says 9"));

    let [a, b] = [&face, &legs].map(|file| ClipRequest::new(file.first_take().unwrap()));
    let set = ClipSet::new(&[a, b.with_frames(1..3)], &Hints::new()).unwrap();
    assert_eq!(set.skeleton().names(), ["Hips", "Port", "Starboard"]);
    assert_eq!(set.skeleton().curve_names(), ["Smile"]);
    let [face, legs] = set.clips() else { panic!("{set:?}") };
    assert_eq!(
        (face.name(), face.curve_names(), face.mask()),
        ("face", &["Smile".into()][..], &[0.0; 3][..])
    );
    assert_eq!((legs.name(), legs.frame_count(), legs.mask()), ("legs", 2, &[1.0, 1.0, 0.0][..]));
}

#[test]
fn each_guess_can_be_given_instead() {
    let file = read("legs.bvh", LEGS).unwrap();
    let events = [0.5, 2.5].map(|time| Event::from_hashes(time, hash("port"), hash("starboard")));
    let request = ClipRequest::new(file.first_take().unwrap()).with_looping(true);
    let request = request.with_frames(1..).with_mirror(true).with_events(events);
    let hints = Hints::new().with_up(Axis::Z).with_root("port").with_pair("Port", "Starboard");
    let set = ClipSet::new(&[request], &hints).unwrap();
    assert_eq!((set.up(), set.root(), set.mirror_pairs()), (Axis::Z, Some(1), &[(1, 2)][..]));
    assert_eq!(set.clips()[0].events(), [Event::from_hashes(1.5, hash("starboard"), hash("port"))]);
    assert_eq!((set.clips()[0].wrap(), set.clips()[0].mask()), (Wrap::Loop, &[1.0, 0.0, 1.0][..]));
}

#[test]
fn keys_are_sampled_at_their_own_rate_unless_another_is_chosen() {
    // Twelve keys in a tenth of a second, whose times are also their values.
    let times: Vec<_> = (0..=12u8).flat_map(|key| (f32::from(key) / 120.0).to_le_bytes()).collect();
    let document = json!({
        "asset": {"version": "2.0"},
        "nodes": [{}],
        "animations": [{
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}],
            "samplers": [{"input": 0, "output": 0}],
        }],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 13}],
        "bufferViews": [{"buffer": 0, "byteLength": 52}],
        "buffers": [{"byteLength": 52, "uri": format!("data:;base64,{}", BASE64_STANDARD.encode(times))}],
    });
    let frames = |options, sample_rate: Option<f64>| {
        let file =
            MotionFile::from_bytes("a.gltf", document.to_string().as_bytes(), &options).unwrap();
        let request = ClipRequest::new(file.first_take().unwrap());
        let request = sample_rate.into_iter().fold(request, ClipRequest::with_sample_rate);
        ClipSet::new(&[request], &Hints::new()).unwrap().clips()[0].frame_count()
    };
    assert_eq!(frames(ReadOptions::new(), None), 13);
    assert_eq!(frames(ReadOptions::new(), Some(10.0)), 2);
    assert_eq!(frames(ReadOptions::new().with_rate(20.0), None), 3);
}

#[test]
fn a_packer_makes_a_sets_pack_and_holds_one_uncompressed_clip_at_a_time() {
    let text = LEGS.replace("Frames: 9", "") + &"0 0\n".repeat(200);
    let file = read("legs.bvh", text).unwrap();
    let requests = vec![ClipRequest::new(file.first_take().unwrap()); 12];
    let set = ClipSet::new(&requests, &Hints::new()).unwrap();
    let mut packer = Packer::new(&[file.first_take().unwrap()], &Hints::new()).unwrap();
    let memory = allocation_counter::measure(|| {
        requests.iter().for_each(|request| assert!(packer.push(request).unwrap() < 1e-3));
    });
    assert!(memory.bytes_max < 6 * set.clips()[0].size_in_bytes() as u64, "{memory:?}");
    assert!(packer.finish().to_bytes() == set.to_pack().unwrap().to_bytes());
}

#[test]
fn errors_have_a_kind() {
    let (legs, other) =
        (read("a.bvh", LEGS).unwrap(), read("b.csv", "j.Pos.X,j.Pos.Y,j.Pos.Z\n1,2,3").unwrap());
    let [legs_clip, other_clip] =
        [&legs, &other].map(|file| ClipRequest::new(file.first_take().unwrap()));
    let import = |requests: &[ClipRequest]| ClipSet::new(requests, &Hints::new()).err();
    let cases = [
        (MotionFile::open("missing.bvh").err(), ErrorKind::Io(io::ErrorKind::NotFound)),
        (read("a.bvh", &LEGS[..40]).err(), ErrorKind::Invalid),
        (read("a.fbx", "Kaydara").err(), ErrorKind::Unsupported),
        (read("a.csv", "a;b\n1.200;1\n").err(), ErrorKind::Ambiguous),
        (read("a.csv", "a,".repeat(70_000)).err(), ErrorKind::TooLarge),
        (
            MotionFile::builtin("run", &ReadOptions::new().with_rate(f64::NAN)).err(),
            ErrorKind::Invalid,
        ),
        (legs.take("Run").err(), ErrorKind::NotFound),
        (import(&[]), ErrorKind::NotFound),
        (import(&[legs_clip.clone().with_frames(..0)]), ErrorKind::NotFound),
        (import(&[legs_clip, other_clip]), ErrorKind::Incompatible),
    ];
    for (index, (error, kind)) in cases.into_iter().enumerate() {
        assert_eq!(error.map(|error| error.kind()), Some(kind), "{index}");
    }
}

#[test]
fn a_skin_lists_its_joints_and_a_fault_in_it_leaves_the_takes_usable() {
    let mut document = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"name": "Hand"}, {"name": "Stand", "children": [2]}, {"name": "Arm", "children": [0]}],
        "skins": [{"name": "Body", "joints": [0, 2]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "MAT4", "count": 2}],
        "bufferViews": [{"buffer": 0, "byteLength": 128}],
        "buffers": [{"byteLength": 128, "uri": "Cargo.toml"}],
    });
    let file = read("a.gltf", document.to_string()).unwrap();
    let [skin] = file.skins().unwrap() else { panic!("{file:?}") };
    assert_eq!((skin.name(), skin.joints()), (Some("Body"), &[2, 1][..]));
    assert_eq!(skin.inverse_binds(), [Mat4::IDENTITY.to_cols_array_2d(); 2]);

    // That file is in the working folder, but bytes have no folder.
    document["skins"][0]["inverseBindMatrices"] = 0.into();
    let file = read("a.gltf", document.to_string()).unwrap();
    assert!(file.skins().unwrap_err().to_string().contains("must hold its own buffers"));
    assert_eq!(file.first_take().unwrap().frame_count(), 1);
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn the_foxs_inverse_binds_undo_its_rest_pose() {
    let data = PathBuf::from(std::env::var_os("BLENDLANE_DATA").unwrap());
    let fox = MotionFile::open(data.join("data/gltf/Fox.glb")).unwrap();
    let (skeleton, skin) = (fox.skeleton(), &fox.skins().unwrap()[0]);
    let mut matrices = vec![Matrix::default(); skeleton.len()];
    skeleton
        .skinning_matrices(skeleton.rest(), &skin.skeleton_inverse_binds(), &mut matrices)
        .unwrap();
    assert_eq!(skin.joints().len(), 24);
    for &joint in skin.joints() {
        assert!(
            Mat4::from_cols_array_2d(&matrices[joint]).abs_diff_eq(Mat4::IDENTITY, 1e-3),
            "{joint}"
        );
    }
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn extracting_a_captured_run_by_hand_goes_as_straight_as_importing_it() {
    let data = PathBuf::from(std::env::var_os("BLENDLANE_DATA").unwrap());
    let file = MotionFile::open(data.join("data/cmu/02_03_run.bvh")).unwrap();
    let cut = ClipRequest::new(file.first_take().unwrap()).with_frames(44..=135);
    let set = ClipSet::new(&[cut.clone(), cut.with_looping(true)], &Hints::new()).unwrap();
    let by_hand =
        RootMotion::extract(&mut set.clips()[0].clone(), set.skeleton(), 0, Axis::Y).unwrap();
    let [by_hand, imported] = [&by_hand, set.clips()[1].root_motion().unwrap()]
        .map(|motion| motion.step(0.0, 60.0, Wrap::Loop).unwrap());
    assert_eq!((by_hand.turn(), imported.turn()), (0.0, 0.0));
    let [by_hand, imported] = [by_hand, imported].map(|step| glam::DVec3::from(step.translation()));
    assert!(by_hand.distance(imported) < 1e-3 * imported.z, "{by_hand} and {imported}");
}

#[test]
fn a_file_and_a_set_can_go_to_another_thread() {
    let file = std::thread::spawn(|| read("legs.bvh", LEGS).unwrap()).join().unwrap();
    let import = || ClipSet::new(&[ClipRequest::new(file.first_take().unwrap())], &Hints::new());
    let set = std::thread::scope(|scope| scope.spawn(import).join().unwrap());
    assert_eq!(set.unwrap().clips()[0].duration(), 3.0);
}

#[test]
fn content_decides_the_format_even_against_a_tables_extension() {
    let gltf =
        json!({"asset": {"version": "2.0"}, "nodes": [{}], "skins": [{"joints": [0]}]}).to_string();
    let formats = [LEGS, &gltf, "Hierarchy\n1\n", "{a}\n1\n"]
        .map(|text| read("a.csv", text).unwrap().format());
    assert_eq!(formats, [Format::Bvh, Format::Gltf, Format::Csv, Format::Csv]);
}

#[test]
fn events_make_a_track_and_their_absence_is_explained() {
    let file = read("legs.bvh", LEGS).unwrap();
    let whole = ClipRequest::new(file.first_take().unwrap());
    let given = whole.clone().with_events([Event::from_hashes(1.0, 1, 2)]);
    let requests = [given.clone(), given.with_frames(1..2), whole.with_footfalls()];
    let set = ClipSet::new(&requests, &Hints::new()).unwrap();
    assert_eq!(set.clips()[0].track().unwrap().duration(), 3.0);
    assert_eq!(set.clips()[1].track().unwrap().duration(), 1.0);
    let [steps] = set.warnings() else { panic!("{:?}", set.warnings()) };
    assert_eq!((steps.kind(), steps.clip()), (WarningKind::Found, Some(2)));
    assert!(steps.to_string().contains("`--pair` can give the feet"), "{steps}");
}
