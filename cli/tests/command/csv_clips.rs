//! CSV as a clip, and the flags that shape CSV output.

use crate::support::*;

fn saved_walk(flags: &str) -> Folder {
    let folder = Folder::new();
    folder.ok(&format!("blend builtin:walk -o walk.csv {flags}"));
    folder
}

#[test]
fn a_file_whose_only_accent_is_its_last_byte_loads() {
    let folder = Folder::with("events.csv", b"time,subject\r\n0.1,pose\r\n0.5,lev\xe9");
    folder.ok("blend builtin:walk,events=events.csv --sync").says("windows-1252");
}

#[test]
fn output_reads_back_in_both_styles() {
    let expected = blend("builtin:walk --time");
    for flags in ["--time", "--time --style o3de"] {
        let table = saved_walk(flags).blend("walk.csv --time");
        assert_eq!(table.header, expected.header);
        assert_near(&table.rows.concat(), &expected.rows.concat(), 2e-6);
    }
}

#[test]
fn joints_style_and_time_shape_the_output() {
    let csv = Folder::new()
        .ok("blend builtin:walk,frames=..1 --joints Neck,Hips --style o3de --time")
        .stdout;
    assert!(csv.starts_with("Time,Neck.Pos.X,Neck.Pos.Y,Neck.Pos.Z,Neck.RotBasisX.X,"), "{csv}");
    let last = csv.lines().last().unwrap();
    assert!(last.starts_with("0.01666667,0.00000000,21.00000000,"), "{last}");
    assert_eq!(last.split(',').count(), 19);
}

#[test]
fn what_needs_a_hierarchy_takes_it_from_another_clip() {
    let folder = saved_walk("--time");
    for needy in
        [",mask=Spine", ",mirror", " --space model", " --root travel", " --sync --seconds 2"]
    {
        folder.fails(&format!("blend walk.csv,loop{needy}"), 1, "needs a hierarchy");
        let (keys, flags) = if needy.starts_with(',') { (needy, "") } else { ("", needy) };
        let [from_csv, direct] = ["walk.csv", "builtin:walk"]
            .map(|clip| folder.blend(&format!("{clip}{keys} builtin:walk,weight=0 {flags}")));
        assert_near(&from_csv.rows.concat(), &direct.rows.concat(), 1e-3);
    }
    folder.fails("blend walk.csv -o out.bvh", 1, "BVH output needs a hierarchy");
    folder.fails("blend walk.csv --preview out.gif", 1, "`--preview` needs a hierarchy");
    folder.ok("blend walk.csv --seconds 2").says("so it plays once");
}

#[test]
fn what_a_table_lacks_is_not_read_as_zero() {
    let folder = Folder::with(
        "a.csv",
        "Head.RotBasisX.X,Head.RotBasisX.Y,Head.RotBasisX.Z,Head.RotBasisY.X,Head.RotBasisY.Y,Head.RotBasisY.Z\n0,1,0,-1,0,0\n",
    );
    assert_eq!(folder.blend("a.csv").header.len(), 6);
    let table = folder.blend("builtin:walk a.csv,mode=override");
    assert_at(table.path("Head")[0], [0.0, 9.0, 1.0]);
    assert_near(&table.column("Head.RotBasisX.Y"), &[1.0; 67], 1e-6);
}

#[test]
fn curves_blend_by_name_from_zero() {
    let folder = Folder::with("a.csv", "Smile,Blink\n1,0\n1,0.5\n");
    folder.write("b.csv", "Frown,Smile\n1,0.5\n0,1\n");
    assert_eq!(
        folder.ok("blend a.csv,weight=0.5 b.csv,weight=0.5").stdout,
        "Smile,Blink,Frown\n0.75,0,0.5\n1,0.25,0\n"
    );
    let cases = [
        ("b.csv,mode=additive", [1.0, 1.5]),
        ("b.csv,mode=relative", [0.5, 0.75]),
        ("b.csv,mode=override", [0.5, 1.0]),
    ];
    for (clip, expected) in cases {
        assert_eq!(folder.blend(&format!("a.csv {clip}")).column("Smile"), expected);
    }
    assert_eq!(folder.blend("a.csv,weight=0.25 --threshold 0.5").column("Smile"), [0.5, 0.5]);
    let with_body = folder.blend("a.csv builtin:walk");
    assert_eq!((with_body.joints().count(), with_body.column("Blink")), (21, vec![0.0, 0.25, 0.5]));
}

#[test]
fn a_mirrored_face_swaps_its_curves() {
    let folder = Folder::with("a.csv", "eyeBlinkLeft,eyeBlinkRight,jawOpen\n1,0,0.5\n");
    assert_eq!(folder.blend("a.csv,mirror").rows, [[0.0, 1.0, 0.5]]);
}

#[test]
fn the_rate_comes_from_the_times_or_else_the_key() {
    let times = |file: &str, keys: &str| {
        Folder::with("a.csv", file).blend(&format!("a.csv{keys} --time")).column("Time")
    };
    assert_eq!(times("v\n1\n2\n", ""), [0.0, 1.0 / 30.0]);
    assert_eq!(times("v\n1\n2\n", ",rate=4"), [0.0, 0.25]);
    assert_eq!(times("Time,v\n7,1\n7.5,2\n8,3\n", ""), [0.0, 0.5, 1.0]);
    assert_eq!(times("Time,v\n0,1\n0.017,2\n0.033,3\n0.05,4\n0.067,5\n", "")[4], 4.0 / 60.0);
}

#[test]
fn uneven_times_are_kept() {
    let table = Folder::with("a.csv", "Time,v\n0,0\n0.1,1\n0.5,5\n").blend("a.csv,rate=10");
    assert_near(&table.column("v"), &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0], 1e-6);
}

#[test]
fn tables_fill_in_what_the_others_lack() {
    let columns = |joint: &str, part: &str| {
        ["X", "Y", "Z"].map(|axis| format!("{joint}.{part}.{axis}")).join(",")
    };
    let turn = |joint| format!("{},{}", columns(joint, "RotBasisX"), columns(joint, "RotBasisY"));
    let folder = Folder::with(
        "turns.csv",
        format!("{},{}\n0,1,0,-1,0,0,1,0,0,0,1,0\n", turn("A"), turn("B")),
    );
    folder.write("places.csv", format!("{}\n1,2,3\n", columns("A", "Position")));
    let run = folder.ok("blend turns.csv places.csv");
    let table =
        run.says("no clip gives these a position, so they are written with none: B").table();
    assert_near(&table.rows[0][..9], &[1.0, 2.0, 3.0, 0.0, 1.0, 0.0, -1.0, 0.0, 0.0], 1e-6);
}

#[test]
fn a_mirrored_curve_changes_side_even_if_its_partner_is_elsewhere_or_nowhere() {
    let folder = Folder::with("a.csv", "winkLeft,Brow_L,Bright\n1,2,3\n");
    folder.write("b.csv", "Brow_R\n10\n");
    assert_eq!(folder.ok("blend a.csv,mirror b.csv").stdout, "Bright,winkRight,Brow_R\n3,1,6\n");
    folder.ok("blend b.csv,mirror").says("`mirror` does nothing");
}

#[test]
fn a_capture_that_drops_a_frame_keeps_its_rate() {
    let rows = (0..=120).filter(|&frame| frame != 50);
    let rows: String =
        rows.map(|frame| format!("{:.3},{frame}\n", f64::from(frame) / 120.0)).collect();
    let run = Folder::with("a.csv", format!("Time,v\n{rows}")).ok("blend a.csv");
    let expected: Vec<_> = (0..=120).map(f64::from).collect();
    assert_near(&run.says("frames count at 120 a second").table().column("v"), &expected, 0.1);
}

#[test]
fn times_in_milliseconds_are_pointed_out() {
    Folder::with("a.csv", "Time,v\n0,0\n40,1\n80,2\n").ok("blend a.csv").says("are 40 s apart");
}

#[test]
fn a_clip_that_lends_its_hierarchy_does_not_cut_the_table_short() {
    let table = saved_walk("--time").blend("walk.csv builtin:walk,frames=0,weight=0 --space model");
    assert!(table.distance(&blend("builtin:walk --space model")) < 1e-3);
}

#[test]
fn a_table_in_model_space_is_pointed_out() {
    let line = "blend walk.csv,rate=60 builtin:walk,weight=0";
    saved_walk("--space model").ok(line).says("walk.csv: most of its bones differ");
    assert_eq!(saved_walk("").ok(line).stderr, "");
}

#[test]
fn a_missing_rate_and_a_table_parted_by_spaces_are_named() {
    Folder::with("a.csv", "Smile\n0\n1\n").ok("blend a.csv").says("plays at 30 frames a second");
    Folder::with("a.csv", "# Time Smile\n0.0 0.5\n1.0 0.5\n").fails(
        "blend a.csv",
        1,
        "parted by spaces",
    );
}
