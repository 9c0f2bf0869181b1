//! BVH in and out.

use crate::support::*;

const ROWS: [&str; 2] = ["1.5 2 3 10 20 30 40 50 60", "-1.5 2 3 15 25 35 45 55 65"];

#[test]
fn rotations_apply_in_the_order_of_their_channels() {
    let table =
        Folder::with("a.bvh", arm_bvh(&["0 -1 0 0 0 0 90 90 0"])).blend("a.bvh --space model");
    assert_at(table.path("Hand")[0], [0.0, 0.0, 1.0]);
}

#[test]
fn position_channels_may_come_anywhere() {
    let file = "HIERARCHY\nROOT a { OFFSET 9 9 9 CHANNELS 6 Zrotation Xrotation Yrotation Xposition Yposition Zposition
        JOINT b { OFFSET 0 1 0 CHANNELS 3 Zrotation Xrotation Yrotation
        JOINT c { OFFSET 0 1 0 CHANNELS 6 Zposition Zrotation Yposition Xrotation Xposition Yrotation } } }
        MOTION\nFrames: 1\nFrame Time: 0.1\n1 2 3 4 5 6 7 8 9 10 11 12 13 14 15";
    let table = Folder::with("a.bvh", file).blend("a.bvh");
    assert_at(table.path("a")[0], [4.0, 5.0, 6.0]);
    assert_at(table.path("b")[0], [0.0, 1.0, 0.0]);
    assert_at(table.path("c")[0], [14.0, 12.0, 10.0]);
}

#[test]
fn a_comma_in_a_name_shifts_no_column() {
    let folder = Folder::with("a.bvh", arm_bvh(&ROWS).replace("Arm", "arm,L"));
    let csv = folder.ok("blend a.bvh,mask=arm,L --joints Hand,arm,L").stdout;
    assert!(csv.contains("Hand.RotBasisY.Z,\"arm,L.Position.X\",\"arm,L.Position.Y\","), "{csv}");
    assert_eq!(csv.lines().nth(1).unwrap().split(',').count(), 18);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = arm_bvh(&ROWS);
    let folder = Folder::with("a.bvh", &clean);
    let expected = folder.blend("a.bvh --time");
    let keep_names = |text: String| {
        ["Hips", "Arm", "Hand"].iter().fold(text, |text, name| {
            text.replace(&name.to_lowercase(), name).replace(&name.to_uppercase(), name)
        })
    };
    let saved: [Vec<u8>; 16] = [
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace('\n', "  \n\n").into(),
        clean.replace(' ', "\t").into(),
        clean.replace(' ', "\u{a0}").into(),
        clean.replace('.', ",").into(),
        clean.replace(": ", " : ").into(),
        clean.replace(": ", ":").into(),
        clean.replace("\n\t{", "{").into(),
        clean.replace(" 30 ", " 3e1\n").into(),
        clean.replace("\t\t\tCHANNELS 0\n", "").into(),
        format!("\u{feff}# exported\n{}", clean.trim_end()).into(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("{clean}\u{1a}").into(),
        keep_names(clean.to_lowercase()).into(),
        keep_names(clean.to_uppercase()).into(),
    ];
    for (index, file) in saved.iter().enumerate() {
        folder.write("a.bvh", file);
        let run = folder.ok("blend a.bvh --time");
        assert_eq!((&run.table(), run.stderr.as_str()), (&expected, ""), "{index}");
    }
}

#[test]
fn names_keep_their_spaces_colons_and_accents() {
    let file = arm_bvh(&ROWS).replace("Hips", "rig:Bip01 Pelvis").replace("Arm", "Épaule");
    let folder = Folder::with("a.bvh", &file);
    folder.write("legacy.bvh", file.chars().map(|letter| letter as u8).collect::<Vec<_>>());
    folder.ok("blend legacy.bvh -o out.bvh").says("is not UTF-8, so it was read as windows-1252");
    for (name, root) in [("a.bvh", "rig:Bip01 Pelvis"), ("out.bvh", "rig:Bip01_Pelvis")] {
        assert_eq!(folder.blend(name).joints().collect::<Vec<_>>(), [root, "Épaule", "Hand"]);
    }
    assert_eq!(folder.ok("blend a.bvh out.bvh").stderr, "", "the names still match");
}

#[test]
fn each_written_name_is_one_word_of_its_own() {
    let file = arm_bvh(&ROWS).replace("Hips", "a b").replace("Arm", "a_b").replace("Hand", "a c");
    let folder = Folder::with("a.bvh", file);
    folder.ok("blend a.bvh -o out.bvh");
    let written = folder.read("out.bvh");
    let named = written.lines().filter(|line| line.contains("ROOT") || line.contains("JOINT"));
    let names = Vec::from_iter(named.flat_map(|line| line.split_whitespace().skip(1)));
    assert_eq!(names, ["a_b_", "a_b", "a_c"]);
}

#[test]
fn repeated_names_are_told_apart() {
    let run = Folder::with("a.bvh", arm_bvh(&ROWS).replace("Hand", "Arm")).ok("blend a.bvh");
    assert_eq!(run.says("Arm#2").table().joints().collect::<Vec<_>>(), ["Hips", "Arm", "Arm#2"]);
}

#[test]
fn the_rows_win_over_the_frame_count() {
    for claimed in ["1", "3"] {
        let folder = Folder::with(
            "a.bvh",
            arm_bvh(&ROWS).replace("Frames: 2", &format!("Frames: {claimed}")),
        );
        let run = folder.ok("blend a.bvh");
        assert_eq!(
            run.says(&format!("says {claimed}, but the file has 2 rows")).table().rows.len(),
            2
        );
    }
}

#[test]
fn a_skeleton_with_no_frames_is_its_rest_pose() {
    let table = Folder::with("a.bvh", arm_bvh(&[])).blend("a.bvh --space model");
    assert_eq!(table.column("Hand.Position.Y"), [3.0]);
}

#[test]
fn a_rate_that_is_nearly_whole_snaps() {
    for (seconds, rate) in [(".0083333", "120"), (".03333", "30"), ("0.0333667", "29.97")] {
        let folder = Folder::with("a.bvh", arm_bvh(&ROWS).replace("0.1", seconds));
        assert!(folder.ok("info a.bvh").stdout.contains(&format!(" {rate} fps")), "{seconds}");
    }
}

#[test]
fn faults_are_named_with_their_line() {
    let faults = [
        (
            "OFFSET 0 0.5 0",
            "OFFSET 0 0.5",
            "a.bvh: line 17: expected a finite number of `OFFSET`, found `}`",
        ),
        (
            "3 Zrotation",
            "3 Wrotation",
            "line 9: expected a channel such as `Xrotation`, found `Wrotation`",
        ),
        ("}\nMOTION", "MOTION", "line 20: expected `JOINT`, `End Site` or `}`, found `MOTION`"),
        ("Time: 0.1", "Time: 0", "line 23: the frame time is 0.0"),
        (" 20 ", " NaN ", "line 24, value 5: `NaN` is not a finite number"),
        (" 20 ", " ", "line 24 has 8 values, but the joints have 9 channels"),
        (" 25 ", " 25 0 ", "line 25 has 10 values"),
        (
            " 55 65\n",
            " 5",
            "line 25 has 8 values, but the joints have 9 channels; the file may be cut off",
        ),
    ];
    for (good, bad, message) in faults {
        Folder::with("a.bvh", arm_bvh(&ROWS).replace(good, bad)).fails("blend a.bvh", 1, message);
    }
}

#[test]
fn output_reads_back_even_at_gimbal_lock() {
    let pitches = [90.0, -90.0, 89.999, -89.99, 90.0001, 89.9, 180.0, 0.0];
    let rows = pitches.map(|pitch| format!("1 2 3 31 {pitch} -47 25 {pitch} 70"));
    let file =
        arm_bvh(&rows.each_ref().map(String::as_str)).replace("OFFSET 0 1 0", "OFFSET 30 50 -20");
    let folder = Folder::with("a.bvh", file);
    folder.ok("blend a.bvh -o b.bvh");
    let (before, after) =
        (folder.blend("a.bvh --space model"), folder.blend("b.bvh --space model"));
    assert!(before.distance(&after) < 1e-4, "{}", before.distance(&after));
    let written = folder.read("b.bvh");
    assert!(
        written.contains("OFFSET 0 0.5 0\n") && written.contains("Frames: 8\nFrame Time: 0.1\n")
    );
    assert_eq!(written.matches("CHANNELS 6").count(), 1);
}

#[test]
fn output_keeps_joints_that_slide() {
    let file = arm_bvh(&["0 0 0 0 0 0 0 0 30 1", "0 0 0 0 0 0 0 0 30 2"])
        .replace("CHANNELS 0", "CHANNELS 1 Xposition");
    let folder = Folder::with("a.bvh", file);
    folder.ok("blend a.bvh -o b.bvh");
    assert_near(&folder.blend("b.bvh").column("Hand.Position.X"), &[1.0, 2.0], 1e-6);
}

#[test]
fn a_name_in_shift_jis_does_not_open_a_block() {
    let file = arm_bvh(&ROWS).replace("Arm", "根本");
    let folder = Folder::with("a.bvh", encoding_rs::SHIFT_JIS.encode(&file).0);
    assert_eq!(folder.ok("blend a.bvh").says("save it as UTF-8").table().joints().count(), 3);
}

#[test]
fn short_rows_are_not_joined_as_if_they_were_wrapped() {
    let folder = Folder::with("a.bvh", arm_bvh(&["1 2 3"; 6]));
    folder.fails("blend a.bvh", 1, "line 24 has 3 values, but the joints have 9 channels");
    folder.write("a.bvh", folder.read("a.bvh").replace("Frames: 6", "Frames: 2"));
    assert_eq!(folder.blend("a.bvh").rows.len(), 2);
}

#[test]
fn positions_that_would_collapse_the_figure_are_added_to_its_offsets() {
    let position = "CHANNELS 3 Xposition Yposition Zposition";
    let folder = |second_row| {
        let file = arm_bvh(&["0 1 0 0 0 0 0 0 0 0 0 0", second_row]);
        let file = file.replace("CHANNELS 3 Zrotation Xrotation Yrotation", position);
        Folder::with("a.bvh", file.replace("CHANNELS 0", position))
    };
    let table = folder("5 0 0 0 0 0 0.05 0 0 0 0 0").blend("a.bvh --space model");
    assert_at(table.path("Hand")[0], [0.0, 4.0, 0.0]);
    assert_at(table.path("Hand")[1], [5.05, 3.0, 0.0]);

    // Bones that grow from nothing mean their positions as they are.
    let run = folder("0 1 0 0 0 0 0 1 0 0 1 0").ok("blend a.bvh --space model");
    assert_at(run.says("the bones of 2 joints collapse").table().path("Hand")[1], [0.0, 3.0, 0.0]);
}

fn rows_of(bvh: &str) -> Vec<Vec<f64>> {
    let rows = bvh.lines().skip_while(|line| !line.starts_with("Frame Time")).skip(1);
    rows.map(|row| row.split(' ').map(|value| value.parse().unwrap()).collect()).collect()
}

#[test]
fn output_angles_stay_continuous() {
    for channel in 3..6 {
        let angles: Vec<_> = (0..14).map(|frame| f64::from(frame) * 35.0).collect();
        let row =
            |angle: &f64| format!("{}{angle}{}", "0 ".repeat(channel), " 0".repeat(5 - channel));
        let folder =
            Folder::with("a.bvh", star_bvh("A", &[], &angles.iter().map(row).collect::<Vec<_>>()));
        folder.ok("blend a.bvh -o b.bvh");
        let written: Vec<_> =
            rows_of(&folder.read("b.bvh")).iter().map(|row| row[channel]).collect();
        assert_near(&written, &angles, 1e-3);
    }
}

#[test]
fn output_suits_readers_that_add_the_roots_position_to_its_offset() {
    let folder = Folder::new();
    folder.ok("blend builtin:walk -o a.bvh");
    let written = folder.read("a.bvh");
    assert!(written.starts_with("HIERARCHY\nROOT Hips\n{\n\tOFFSET 0 0 0\n"), "{written}");
    assert_near(&rows_of(&written)[0][1..2], &[99.8], 0.05);
}

#[test]
fn output_has_one_root() {
    let top = |name| format!("ROOT {name} {{ OFFSET 1 2 3 CHANNELS 1 Xposition }}\n");
    let file = format!("HIERARCHY\n{}{}MOTION\nFrame Time: 1\n4 5", top("Root"), top("Ball"));
    let folder = Folder::with("a.bvh", file);
    folder.ok("blend a.bvh -o b.bvh");
    assert_eq!(folder.read("b.bvh").matches("ROOT").count(), 1);
    assert_eq!(
        folder.blend("a.bvh --space model").distance(&folder.blend("b.bvh --space model")),
        0.0
    );
}

#[test]
fn an_encoding_that_is_not_read_or_is_cut_off_is_named() {
    let text = arm_bvh(&ROWS);
    let marked = format!("\u{feff}{text}");
    let mut cut: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    cut.pop();
    let files = [
        (text.encode_utf16().flat_map(u16::to_le_bytes).collect(), "no byte-order mark"),
        (marked.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect(), "UTF-32"),
        (cut, "damaged or cut-off UTF-16BE"),
    ];
    for (file, message) in files {
        Folder::with("a.bvh", file).fails("blend a.bvh", 1, message);
    }
}
