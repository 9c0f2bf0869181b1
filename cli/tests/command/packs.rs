//! `blendlane pack`, and packs as input.

use blendlane::pack::Pack;
use blendlane::pose::{Clip, CompactClip, Skeleton, Transform, Wrap};
use serde_json::json;

use crate::gltf_file::GltfFile;
use crate::support::*;

pub fn load(folder: &Folder, name: &str) -> Pack {
    Pack::from_bytes(&std::fs::read(folder.path(name)).unwrap()).unwrap()
}

/// How far a blend of packed clips is from that of their sources. `{0}` and `{1}` in each line
/// stand for the clips.
fn farthest(sources: [&str; 2], lines: &[&str]) -> f64 {
    let folder = Folder::new();
    folder.ok(&format!("pack {} -o a.blendlane", sources.join(" ")));
    largest(lines.iter().map(|line| {
        let [direct, packed] =
            [sources, ["a.blendlane,take=0", "a.blendlane,take=1"]].map(|[a, b]| {
                folder.blend(&format!("{} --space model", line.replace("{0}", a).replace("{1}", b)))
            });
        assert_eq!(direct.header, packed.header);
        println!("{line}: {}", direct.distance(&packed));
        direct.distance(&packed)
    }))
}

const LOOPS: [&str; 5] = [
    "{0} --seconds 6",
    "{0} {1},weight=0.5 --seconds 6",
    "{0},weight=1..0 {1},weight=0..1 --seconds 6 --sync",
    "{0} {1} --seconds 2 --root plain",
    "{1},weight=0.5 --seconds 2 --root in-place",
];

#[test]
fn packed_clips_loop_as_their_sources_do() {
    assert!(farthest(["builtin:walk", "builtin:run,mirror"], &LOOPS) < 0.02);
    let changed =
        ["{0},mirror {1} --sync --seconds 3", "{0},frames=9..30 {1},mirror", "{0} --fps 7"];
    assert!(farthest(["builtin:walk", "builtin:run"], &changed) < 0.05);
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn real_packed_clips_loop_as_their_sources_do() {
    let cmu = ["$DATA/cmu/02_01_walk.bvh,frames=80..213", "$DATA/cmu/02_03_run.bvh,frames=44..135"];
    assert!(farthest(cmu, &LOOPS) < 0.004);
    assert!(
        farthest(["$DATA/gltf/Fox.glb,take=Walk", "$DATA/gltf/Fox.glb,take=Run"], &LOOPS) < 0.02
    );
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn the_cmu_clips_take_at_most_12_bytes_a_joint_a_frame() {
    let folder = Folder::new();
    let clips = ["02_01_walk", "02_03_run", "02_05_punch_first451"]
        .map(|name| format!("$DATA/cmu/{name}.bvh"));
    folder.ok(&format!("pack {} -o a.blendlane", clips.join(" ")));
    let frames: usize =
        load(&folder, "a.blendlane").clips().iter().map(|clip| clip.frame_count()).sum();
    let each = folder.path("a.blendlane").metadata().unwrap().len() as f64 / (31 * frames) as f64;
    println!("{each} bytes a joint a frame");
    assert!(frames == 969 && each <= 12.0);
}

#[test]
fn clips_are_named_for_their_take_or_file_and_once_leaves_one_as_it_is() {
    let mut file = GltfFile::sliding_box();
    file.take("Hop").keys(0, "translation", "STEP", &[0.0], &[7.0, 0.0, 0.0]);
    let folder = Folder::with("box.gltf", file.text());
    folder.write("events.csv", "1,Bang\n");
    let line = "box.gltf box.gltf,take=0,once,events=events.csv,name=Push box.gltf,take=1";
    folder.ok(&format!("pack {line} -o a.blendlane")).says("a second clip `Hop` became `Hop#2`");
    let pack = load(&folder, "a.blendlane");
    assert_eq!(
        pack.clips().iter().map(CompactClip::name).collect::<Vec<_>>(),
        ["Slide", "Hop", "Push", "Hop#2"]
    );
    let push = pack.clip("Push").unwrap();
    assert_eq!(
        (push.wrap(), push.root_motion().is_none(), push.events()[0].time()),
        (Wrap::Clamp, true, 1.0)
    );
    let x = |take| {
        folder
            .blend(&format!("a.blendlane,take={take} --seconds 2 --fps 1"))
            .column("Box.Position.X")
    };
    assert_near(&[x("Slide"), x("Push")].concat(), &[0.0, 2.0, 4.0, 0.0, 2.0, 2.0], 1e-6);
    let info = folder.ok("info a.blendlane").stdout;
    assert!(
        info.contains("format:   pack\n") && info.contains("takes:    4\n  0  Slide  1 s\n"),
        "{info}"
    );
}

#[test]
fn curves_their_defaults_and_what_a_clip_leaves_alone_are_kept() {
    let mut file = GltfFile::new(json!([{"name": "Face", "weights": [0.5]}, {"name": "Ball"}]));
    file.take("Smile").keys(0, "weights", "LINEAR", &[0.0, 0.5, 1.0], &[0.0, 1.0, 0.0]);
    file.take("Roll").keys(1, "translation", "STEP", &[0.0], &[0.0, 6.0, 0.0]);
    let folder = Folder::with("a.gltf", file.text());
    folder.write("face.csv", "Time,Jaw\n0,0\n1,1\n2,0\n");
    for (file, line) in [("a.gltf", "{},take=1 {},take=0,weight=0.5"), ("face.csv", "{}")] {
        folder.ok(&format!("pack {file} -o a.blendlane"));
        let [direct, packed] = [file, "a.blendlane"]
            .map(|file| folder.blend(&format!("{} --seconds 3", line.replace("{}", file))));
        assert_eq!(direct.header, packed.header);
        // A compact clip keeps a curve to 1/10,000 of its range.
        assert_near(&packed.rows.concat(), &direct.rows.concat(), 1e-4);
    }
}

#[test]
fn a_pack_whose_children_come_before_their_parents_is_read() {
    let at = |y| Transform { translation: [0.0, y, 0.0], ..Transform::IDENTITY };
    let skeleton = Skeleton::new(["Head", "Hips"], &[Some(1), None], &[at(1.0); 2]).unwrap();
    let mut clip = Clip::new(2, 0, 30.0).unwrap();
    clip.push_frame(&[at(2.0), at(5.0)], &[]).unwrap();
    clip.set_name("tall");
    clip.set_mask(&[0.5, 1.0]).unwrap();
    let clip = CompactClip::new(&clip, &skeleton).unwrap();
    let mut pack = Pack::new(skeleton).unwrap();
    pack.push(clip).unwrap();
    let folder = Folder::with("a.blendlane", pack.to_bytes());
    folder.ok("blend a.blendlane -o a.bvh");
    assert_eq!(folder.blend("a.bvh --space model").column("Head.Position.Y"), [6.5]);
}

#[test]
fn a_bad_pack_or_request_is_refused_and_the_old_file_stays() {
    let folder = Folder::new();
    folder.ok("pack builtin:run -o a.blendlane");
    let good = std::fs::read(folder.path("a.blendlane")).unwrap();
    let with_byte = |at: usize| [&good[..at], &[good[at] + 1], &good[at + 1..]].concat();
    let cases = [
        (good[..3].into(), "cut short"),
        (with_byte(8), "later version"),
        (with_byte(30), "damaged"),
    ];
    for (bytes, message) in cases {
        folder.write("b.blendlane", bytes);
        folder.fails("info b.blendlane", 1, message);
        folder.fails("pack b.blendlane -o a.blendlane", 1, message);
    }
    folder.fails("blend a.blendlane,take=walk", 1, "the takes are 0 run");
    folder.fails("pack builtin:run,weight=0.5 -o a.blendlane", 2, "holds no weights");
    folder.fails("pack builtin:run -o run.bvh", 2, "must end in .blendlane");
    folder.fails("blend builtin:run,name=jog", 2, "a key of `pack`");
    assert!(std::fs::read(folder.path("a.blendlane")).unwrap() == good);
}

#[test]
fn a_clip_that_plays_once_can_have_root_motion_and_keeps_it_when_packed_again() {
    let folder = Folder::new();
    folder.ok("pack builtin:run,once,root-motion -o a.blendlane");
    folder.ok("pack a.blendlane -o b.blendlane");
    let [first, second] = ["a.blendlane", "b.blendlane"].map(|name| {
        let pack = load(&folder, name);
        let clip = &pack.clips()[0];
        assert_eq!(clip.wrap(), Wrap::Clamp);
        clip.root_motion().unwrap().step(0.0, 9.0, Wrap::Clamp).unwrap().translation()
    });
    assert!(first[2] > 100.0 && first == second, "{first:?} {second:?}");
    folder.fails("blend builtin:run,root-motion", 2, "a key of `pack`");
    folder.write("face.csv", "Smile\n0\n1\n");
    folder.ok("pack face.csv,once,root-motion -o a.blendlane").says("`root-motion` does nothing");
}

#[test]
fn a_blank_name_is_refused() {
    let folder = Folder::new();
    let output = folder.command("pack -o a.blendlane").arg("builtin:run,name= ").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("`name` needs a value"));
}
