//! Loops that go where their sources went.

use glam::{DQuat, EulerRot};

use crate::support::*;

const HEAD: [(&str, &str); 1] = [("Head", "0 1 0")];

#[test]
fn a_slight_turn_is_taken_out_of_a_loop_unless_it_is_to_be_kept() {
    let rows = ["0 1 0 0 0 0 0 0 0", "0 1 1.5 0 0 4 0 0 0", "0 1 3 0 0 -2.5 0 0 0"];
    let folder = Folder::with("a.bvh", star_bvh("Hips", &HEAD, &rows));
    let run = folder.ok("blend a.bvh --seconds 20");
    run.says("a.bvh: a turn of 2.5 degrees a loop was taken out");
    assert_at(run.table().path("Hips")[40], [0.0, 1.0, 60.0]);

    let kept = folder.ok("blend a.bvh,keep-turn --seconds 20");
    assert_near(&kept.table().column("Hips.Position.X")[40..], &[-23.4], 0.05);
    assert_eq!(kept.stderr, "");
    folder.ok("blend a.bvh,keep-turn").says("`keep-turn` does nothing unless the clip loops");
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn a_captured_walk_and_run_keep_their_direction_for_a_minute() {
    for clip in ["02_01_walk.bvh,frames=80..213", "02_03_run.bvh,frames=44..135"] {
        let [source, looped] = ["", "--seconds 60 --fps 1"]
            .map(|flags| blend(&format!("$DATA/cmu/{clip} --joints Hips {flags}")).path("Hips"));
        let way = |path: &[glam::DVec3]| (path[path.len() - 1] - path[0]).with_y(0.0);
        let degrees = [&looped[..], &looped[40..]]
            .map(|path| way(path).angle_between(way(&source)).to_degrees());
        println!("{clip}: {degrees:?} degrees off, over all of it and its last 20 s");
        assert_near(&degrees, &[0.0; 2], 1.0);
    }
}

/// Goes along Z for a second: by `root` in a joint on the floor, and by `hips` in the one above it.
fn travelling(root: f64, hips: f64) -> String {
    let channels = "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation";
    let row = |share: f64| format!("0 0 {} 0 0 0 0 90 {} 0 0 0\n", share * root, share * hips);
    format!(
        "HIERARCHY\nROOT Root {{ OFFSET 0 0 0 {channels}\nJOINT Hips {{ OFFSET 0 90 0 {channels} }} }}\n\
         MOTION\nFrame Time: 0.5\n{}",
        [0.0, 0.5, 1.0].map(row).concat()
    )
}

#[test]
fn travel_counts_whichever_joint_carries_it() {
    let folder = Folder::with("hips.bvh", travelling(0.0, 100.0));
    folder.write("root.bvh", travelling(300.0, 0.0));
    folder.write("both.bvh", travelling(30.0, 100.0));
    let cases = [
        ("hips.bvh root.bvh", 200.0),
        ("root.bvh hips.bvh", 200.0),
        ("hips.bvh root.bvh,weight=0", 100.0),
        ("both.bvh", 130.0),
        ("both.bvh --root-joint Hips", 130.0),
    ];
    for (clips, speed) in cases {
        let table = folder.blend(&format!("{clips} --seconds 2 --fps 1 --space model"));
        assert_near(&table.column("Hips.Position.Z"), &[0.0, speed, 2.0 * speed], 1e-3);
    }
    folder.ok("blend both.bvh --seconds 2 --root-joint Root").says("Hips ends far from");
    folder.fails("blend both.bvh --root-joint Hip", 1, "did you mean `Hips`?");
}

#[test]
fn a_forward_roll_is_no_turn() {
    let file = |degrees: f64| {
        let rows = (0..=24).map(|frame| {
            let share = f64::from(frame) / 24.0;
            let lean = 2f64.to_radians() * (share * std::f64::consts::PI).sin() * degrees / 360.0;
            let turn = DQuat::from_rotation_z(lean)
                * DQuat::from_rotation_x((degrees * share).to_radians());
            let [z, x, y] = <[f64; 3]>::from(turn.to_euler(EulerRot::ZXY)).map(f64::to_degrees);
            format!("0 1 {} {z} {x} {y} 0 0 0", 2.0 * share)
        });
        star_bvh("Hips", &HEAD, &rows.collect::<Vec<_>>()).replace("Time: 0.5", "Time: 0.05")
    };
    let folder = Folder::with("roll.bvh", file(360.0));
    folder.write("straight.bvh", file(0.0));
    let mixed =
        folder.blend("roll.bvh,weight=0.9 straight.bvh,weight=0.1 --root travel --up y --fps 5");
    assert_near(&mixed.column("Hips.Position.X"), &[0.0; 7], 0.05);
    let in_place = folder.blend("roll.bvh --root in-place --up y");
    assert_near(&in_place.column("Hips.RotBasisX.X"), &[1.0; 25], 0.01);
}

#[test]
fn an_open_loop_gets_its_first_frame_again_one_step_on() {
    let angle = |frame: u8| 30.0 * (f64::from(frame) * std::f64::consts::FRAC_PI_4).sin();
    let rows: Vec<_> =
        (0..8).map(|frame| format!("0 1 {frame} 0 0 0 {} 0 0", angle(frame))).collect();
    let folder = Folder::with("a.bvh", star_bvh("Hips", &[("Arm", "1 0 0")], &rows));
    let table = folder.blend("a.bvh,open-loop --seconds 8");
    let found: Vec<_> =
        table.column("Arm.RotBasisX.Y").iter().map(|y| y.asin().to_degrees()).collect();
    assert_near(&found, &(0..=16).map(angle).collect::<Vec<_>>(), 1e-3);
    assert_near(
        &table.column("Hips.Position.Z"),
        &(0..=16).map(f64::from).collect::<Vec<_>>(),
        1e-4,
    );

    folder.write("a.csv", "Time,v\n0,0\n1,1\n2,2\n");
    assert_eq!(folder.blend("a.csv,open-loop --seconds 4").column("v"), [0.0, 1.0, 2.0, 0.0, 1.0]);
}
