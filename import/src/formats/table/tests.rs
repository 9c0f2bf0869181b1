use blendlane::pose::Transform;
use fastrand::Rng;

use super::events::EventRow;
use crate::error::Result;
use crate::file::ReadOptions;
use crate::warning::{WarningKind, Warnings};

const CLIP: &str = "Time,Hip.Position.X,Hip.Position.Y,Hip.Position.Z,Smile\n\
                    0,1.5,1234.5,-2,0.5\n\
                    0.125,1.625,1250.75,-2.5,1\n";
const EVENTS: &str = "0,Left,Right\n0.55,Right,Left\n0.125,Clap,\n";

/// What a table was read as.
#[derive(Debug, PartialEq)]
struct Table {
    joints: Vec<String>,
    curves: Vec<String>,
    rows: usize,
    seconds: f64,
    /// The first rows by joints, and by curves.
    transforms: Vec<Transform>,
    values: Vec<f32>,
}

fn clip(text: &str) -> Result<Table> {
    let file = super::read_clip(text, &ReadOptions::new(), &mut Warnings::default())?;
    let take = file.first_take()?;
    let (mut transforms, mut values) = (Vec::new(), Vec::new());
    for row in 0..take.frame_count().min(8) {
        let mut pose: Vec<_> = file.skeleton.rest().iter().collect();
        let mut curves = vec![f32::NAN; file.curves.len()];
        for track in &take.motion.keys {
            track.sample(row as f64 / take.rate(), &mut pose, &mut curves)?;
        }
        transforms.extend(pose);
        values.extend(curves);
    }
    let (joints, curves) =
        (file.skeleton.names().into(), take.curve_names().map(Into::into).collect());
    Ok(Table {
        joints,
        curves,
        rows: take.frame_count(),
        seconds: take.seconds(),
        transforms,
        values,
    })
}

fn events(text: &str) -> Result<Vec<EventRow>> {
    super::read_events(text, &mut Warnings::default())
}

/// The same table in every dialect that suits both kinds of file.
fn dialects(text: &str) -> Vec<String> {
    let each_line =
        |change: &dyn Fn(&str) -> String| text.lines().map(|l| change(l) + "\n").collect();
    let each_cell = |change: &dyn Fn(&str) -> String, delimiter: &str| -> String {
        each_line(&|line| line.split(',').map(change).collect::<Vec<_>>().join(delimiter))
    };
    let with_comma =
        |cell: &str| cell.parse::<f64>().map_or(cell.into(), |_| cell.replace('.', ","));
    let mut tables = vec![
        text.into(),
        each_cell(&|cell| format!("\"{}\"", with_comma(cell)), ","),
        each_cell(&|cell| format!("\"{cell}\""), ", "),
        each_cell(&|cell| format!("\"{}\"", with_comma(cell)), ", "),
        each_cell(&|cell| cell.replace('-', "\u{2212}"), " , "),
        each_line(&|line| format!(",{line},,")),
        text.replace('\n', "\n\n") + ",,,\n \n",
    ];
    for delimiter in [";", "\t", "|"] {
        tables.extend([text.replace(',', delimiter), each_cell(&with_comma, delimiter)]);
    }
    let titles =
        ["", "Walk 2\n\n", "Exported,2026-01-02\nBy,\"Ann; Bo\"\nRows,2\n\n", "# a walk\n"];
    let mut files =
        vec![format!("sep=:\n{}", text.replace(',', ":")), format!("```csv\n{text}```\n")];
    for (table, title) in tables.iter().flat_map(|table| titles.map(|title| (table, title))) {
        files.extend(["\n", "\r\n", "\r"].map(|end| format!("{title}{table}").replace('\n', end)));
    }
    files
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(read: fn(&str) -> Result<T>, cases: &[(&str, &str)]) {
    for (file, expected) in cases {
        let message = format!("{:#}", read(file).expect_err(file));
        assert!(message.contains(expected), "{file:?}: {message}");
    }
}

#[test]
fn a_clip_reads_alike_in_every_dialect() {
    let table = clip(CLIP).unwrap();
    assert_eq!((table.rows, table.seconds), (2, 0.125));
    assert_eq!(table.transforms[1].translation, [1.625, 1250.75, -2.5]);
    assert_eq!((&table.curves[..], &table.values[..]), (&["Smile".into()][..], &[0.5, 1.0][..]));

    for clean in [CLIP, "Smile,Frown\n1,0\n0.25,-1\n"] {
        for file in dialects(clean) {
            assert_eq!(clip(&file).expect(&file), clip(clean).unwrap(), "{file:?}");
        }
    }
}

#[test]
fn a_clip_may_have_notes_group_names_and_thousands() {
    let files = [
        CLIP.replace("Smile", "Smile,Notes").replace(",1\n", ",1,\"late, by 2\"\n"),
        format!("Timecode,{}", CLIP.replace("\n0", "\n10:00:00:01.5,0")),
        format!("# {CLIP}"),
        CLIP.replace(",0.5\n", ",50%\n").replace(",1\n", ",100.0 %\n"),
        format!(",Body,,,Face\n{CLIP}"),
        CLIP.replace("1234.5", "\"1,234.5\""),
        format!("2026\nTime,12:30\n{CLIP}"),
    ];
    for file in files {
        assert_eq!(clip(&file).expect(&file), clip(CLIP).unwrap(), "{file:?}");
    }
}

#[test]
fn what_is_left_out_or_assumed_is_said() {
    let mut warnings = Warnings::default();
    super::read_clip(CLIP, &ReadOptions::new(), &mut warnings).unwrap();
    super::read_events(EVENTS, &mut warnings).unwrap();
    super::read_clip("Walk\n\nTime (ms),Notes\n0,start\n", &ReadOptions::new(), &mut warnings)
        .unwrap();
    super::read_events("Zeit,Fuß\n0,L\n", &mut warnings).unwrap();
    super::read_events("time,subject,volume\n0,L,1\n", &mut warnings).unwrap();
    let said = |notes: bool| {
        let chosen =
            warnings.list.iter().filter(|said| (said.kind() == WarningKind::Note) == notes);
        chosen.map(ToString::to_string).collect::<Vec<_>>()
    };
    assert_eq!(
        said(true),
        [
            "the table starts at line 3",
            "line 1 is taken as a heading, and what follows as `time,subject[,mirror subject]`",
            "columns left out: `volume`",
        ]
    );
    assert_eq!(
        said(false),
        [
            "left out for holding text and no numbers: `Notes`",
            "`Time (ms)` is a curve, not the rows' milliseconds; for their times, call it `Time` and give seconds",
        ]
    );
}

#[test]
fn a_lone_column_needs_no_delimiter() {
    for file in ["Smile\n1\n0.25\n", "Smile\n1\n0,25\n", "Take 1\n\nSmile\n1\n\"0,25\"\n"] {
        let table = clip(file).expect(file);
        assert_eq!((table.curves, table.values), (vec!["Smile".into()], vec![1.0, 0.25]));
    }
    assert_eq!(clip("a;b\n1,234;2\n").unwrap().values, [1.234, 2.0]);
}

#[test]
fn a_number_that_settles_the_decimal_mark_settles_the_thousands_too() {
    let files = [
        ("a,b\n\"1,200\",0.5\n", [1200.0, 0.5]),
        ("a;b\n1.200;0,5\n", [1200.0, 0.5]),
        ("a;b\n1.200;0.5\n", [1.2, 0.5]),
        ("a\tb\n1,200\t1,000,000\n", [1200.0, 1e6]),
        ("a,b\n1.200,950\n", [1.2, 950.0]),
    ];
    for (file, values) in files {
        assert_eq!(clip(file).expect(file).values, values, "{file:?}");
    }
    assert_refused(clip, &[("a;b\n2;2\n1.200;950\n", "line 3: the point in `1.200` could mark")]);
}

#[test]
fn rounded_times_give_their_rate_wherever_they_start_and_end() {
    let table = |times: Vec<String>| {
        let rows = times.iter().zip(0..).map(|(time, row)| format!("{time},{row}\n"));
        clip(&format!("Time,a\n{}", String::from_iter(rows))).unwrap()
    };
    let rates =
        [(24.0, 2), (30.0, 2), (60.0, 2), (15.0, 2), (120.0, 3), (30.0 / 1.001, 3), (60.0, 7)];
    for (rate, decimals) in rates {
        for start in [0.0, 0.004, -1.2345, 86_399.987, 1_798_556_868.123_4] {
            for rows in 90..120 {
                let time = |row| format!("{:.decimals$}", start + row as f64 / rate);
                let Table { rows: found, seconds, values, .. } =
                    table((0..rows).map(time).collect());
                let case = format!("{rows} rows at {rate} from {start}");
                assert_eq!((found, &values[..4]), (rows, &[0.0, 1.0, 2.0, 3.0][..]), "{case}");
                assert!((seconds * rate - (rows - 1) as f64).abs() < 1e-6, "{case}");
            }
        }
    }
    let typed = |times: &str| table(times.split(' ').map(Into::into).collect()).seconds;
    assert_eq!(typed("0.00 0.02 0.03 0.05 0.07"), 4.0 / 60.0);
    // A key that was moved by hand, and a dropped frame.
    assert_eq!([typed("0 0.5 1.01"), typed("0 0.02 0.04 0.08 0.1")], [1.01, 0.1]);
}

#[test]
fn curves_may_be_named_by_number_beside_a_time() {
    assert_eq!(clip("Time,0,1,2\n0,4,5,6\n").unwrap().curves, ["0", "1", "2"]);
}

#[test]
fn a_bad_clip_gets_its_true_line_and_the_cause() {
    assert_refused(
        clip,
        &[
            ("Walk\r\r\ra;b\r1,5;2\r\r1,5;x\r", "line 7, column `b`: `x` is not a number"),
            ("a;b\n0,5;1\n0.5;1\n", "line 3, column `a`: `0.5` is not a number; the file mixes"),
            (
                "a\tb\n1\t2\n1,234\t2\n",
                "line 3: the comma in `1,234` could mark decimals or thousands",
            ),
            ("a,b\n0,5,1,5\n", "line 2: cell 3 has a value"),
            ("a,b\n1,(2)\n1,2\n", "minus sign first"),
            ("a,b\n1,\n2,\n", "line 2, column `b`: the cell is empty"),
            ("a,b\n1,NaN\n", "line 2, column `b`: the number is NaN"),
            ("a,b\ncm,kg\n1,2\n", "line 2, column `a`: `cm` is not a number; keep one row"),
            ("Time,a\n0,1\n0.5,1\n0.5,1\n", "line 4: times must rise"),
            ("Time,a\nnoon,1\n", "line 2, column `Time`"),
            ("j.Pos.X,j.Pos.Y,j.Pos.Z\n1,2,x\n", "line 2, column `j.Pos.Z`"),
            ("\n1,2,3\n4,5,6\n", "line 2 holds numbers"),
            ("a,b\n", "no rows"),
            (&"a,".repeat(65_536), "line 1: 65536 curves are over the limit"),
            ("Time\n0\n", "no joints and no curves"),
            (",,\n", "empty"),
        ],
    );
}

#[test]
fn events_read_alike_in_every_dialect() {
    let expected = [(0.0, "Left", "Right"), (0.55, "Right", "Left"), (0.125, "Clap", "")].map(
        |(time, subject, mirror)| EventRow {
            time,
            subject: subject.into(),
            mirror_subject: mirror.into(),
        },
    );
    let headers = ["", "time,subject,mirror subject\n", "Time (s),EVENT\n", "Zeit,Fuß,Spiegel\n"];
    let by_name = [
        "Mirror_Subject,notes,Subject,Time\nRight,x,Left,0\nLeft,,Right,0.55\n,y,Clap,0.125\n",
        ",time,subject,mirror\n0,0,Left,Right\n1,0.55,Right,Left\n2,0.125,Clap,\n",
    ];
    let files = headers.map(|header| format!("{header}{EVENTS}"));
    for file in files.iter().map(String::as_str).chain(by_name).flat_map(dialects) {
        assert_eq!(events(&file).expect(&file), expected, "{file:?}");
    }
    for pandas in [&format!("0,1,2\n{EVENTS}"), &by_name[1].replace("time,subject,mirror", "0,1,2")]
    {
        assert_eq!(events(pandas).unwrap(), expected, "{pandas:?}");
    }
    assert_eq!(events("1,2,3").unwrap()[0].mirror_subject, "3");
}

#[test]
fn bad_events_get_their_true_line_and_the_cause() {
    assert_refused(
        events,
        &[
            ("time,subject\r\n\r\n0,L\r\nsoon,R\r\n", "line 4: the time `soon` is not a number"),
            ("O.1,L,R\n0.5,R,L\n", "line 1: the time `O.1`"),
            ("0.1s,L\n0.5,R\n", "line 1: the time `0.1s`"),
            ("about 1,L\n0.5,R\n", "line 1: the time `about 1`"),
            ("n/a,L\n0.5,R\n", "line 1: the time `n/a`"),
            ("#REF!,L\n0.5,R\n", "line 1: the time `#REF!`"),
            (",L\n0.5,R\n", "line 1: the time is empty"),
            ("0,L\n\n,R\n", "line 3: the time is empty"),
            ("50%,L\n", "line 1: the time `50%`"),
            ("NaN,L\n", "line 1: the time `NaN`"),
            ("0,L\r0.5\r", "line 2: the event has no subject"),
            ("0,5,Left\n", "line 1: the subject `5` looks like part of a time"),
            ("0,5,Left,Right\n", "line 1: `Right` is one cell too many"),
            ("0,\"L\n0.5,R\n", "line 1: a quote is not closed"),
            ("frame,subject\n12,L\n", "must be in seconds"),
            ("Time (ms),subject\n120,L\n", "must be in seconds"),
            ("time,name,label\n0,a,b\n", "both `name` and `label`"),
            ("time,subject\n", "no events"),
            ("Left,0.5\n", "no line starts with a time"),
            (
                &"0,L\n".repeat(crate::limits::EVENTS + 1),
                "line 100001: 100001 events are over the limit",
            ),
        ],
    );
}

/// Every truncation of each file, and seeded changes to it.
fn damaged(files: Vec<String>) -> impl Iterator<Item = String> {
    const PIECES: [&str; 18] = [
        "", ",", ";", "\t", "\"", "\n", "\r", ".", "-", "e99", "0", "NaN", " ", "é", "\u{feff}",
        "sep=", "```", "Time",
    ];
    files.into_iter().step_by(19).zip(0..).flat_map(|(file, seed)| {
        let mut rng = Rng::with_seed(seed);
        let letters: Vec<String> = file.chars().map(String::from).collect();
        let mut files: Vec<_> = (0..letters.len()).map(|end| letters[..end].concat()).collect();
        files.extend((0..100).map(|_| {
            let mut letters = letters.clone();
            for _ in 0..rng.usize(1..6) {
                let at = rng.usize(..letters.len());
                letters[at] = PIECES[rng.usize(..PIECES.len())].into();
            }
            letters.concat()
        }));
        files
    })
}

#[test]
fn a_damaged_clip_is_refused_or_whole() {
    let axes =
        "j.RotBasisX.X,j.RotBasisX.Y,j.RotBasisX.Z,j.RotBasisY.X,j.RotBasisY.Y,j.RotBasisY.Z";
    let files = [dialects(CLIP), dialects(&format!("{axes}\n1,0,0,0,0.6,0.8\n"))].concat();
    let tables: Vec<_> = damaged(files).filter_map(|file| clip(&file).ok()).collect();
    assert!(tables.len() > 100);
    for Table { joints, curves, rows, seconds, transforms, values } in tables {
        assert!(rows > 0 && joints.len() + curves.len() > 0);
        assert_eq!(
            (transforms.len(), values.len()),
            (rows.min(8) * joints.len(), rows.min(8) * curves.len())
        );
        assert!(seconds.is_finite() && seconds >= 0.0);
        let numbers =
            transforms.iter().flat_map(|joint| joint.translation.iter().chain(&joint.rotation));
        assert!(numbers.chain(&values).all(|number| number.is_finite()));
    }
}

#[test]
fn damaged_events_are_refused_or_whole() {
    let files = [dialects(EVENTS), dialects(&format!("time,subject,mirror\n{EVENTS}"))].concat();
    let read: Vec<_> = damaged(files).filter_map(|file| events(&file).ok()).flatten().collect();
    assert!(read.len() > 100);
    assert!(read.iter().all(|event| event.time.is_finite() && !event.subject.is_empty()));
}
