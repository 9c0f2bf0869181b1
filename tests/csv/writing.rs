//! The CSV writer, and what reads back from it.

use std::io::{self, Write};

use blendlane::csv::{Error, Fault, Reader, Space, Style, WriteSettings, Writer};
use blendlane::pose::{Pose, Skeleton, Transform};
use fastrand::Rng;

fn at(translation: [f32; 3], rotation: [f32; 4]) -> Transform {
    Transform { translation, rotation, ..Transform::IDENTITY }
}

fn roots(names: &[&str]) -> Skeleton {
    let rest = vec![Transform::IDENTITY; names.len()];
    Skeleton::new(names.iter().copied(), &vec![None; names.len()], &rest).unwrap()
}

/// A hip turned a quarter about Z, with a knee one along its X.
fn leg() -> Skeleton {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let rest =
        [at([0.0, 2.0, 0.5], [0.0, 0.0, half, half]), at([1.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0])];
    Skeleton::new(["Hip", "Knee"], &[None, Some(0)], &rest).unwrap()
}

fn rest_table(skeleton: &Skeleton, settings: &WriteSettings) -> String {
    let mut writer = Writer::new(Vec::new(), skeleton, settings).unwrap();
    writer.write_pose(skeleton.rest()).unwrap();
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

fn any_finite(rng: &mut Rng) -> f32 {
    std::iter::repeat_with(|| f32::from_bits(rng.u32(..))).find(|value| value.is_finite()).unwrap()
}

#[test]
fn settings_choose_the_columns() {
    let hip = || WriteSettings::new().with_joints([0]);
    let axes = "Hip.RotBasisX.X,Hip.RotBasisX.Y,Hip.RotBasisX.Z,\
                Hip.RotBasisY.X,Hip.RotBasisY.Y,Hip.RotBasisY.Z";
    assert_eq!(
        rest_table(&leg(), &hip()),
        format!("Hip.Position.X,Hip.Position.Y,Hip.Position.Z,{axes}\n0,2,0.5,0,1,0,-1,0,0\n")
    );
    assert_eq!(rest_table(&leg(), &hip().with_positions(false)), format!("{axes}\n0,1,0,-1,0,0\n"));
    assert_eq!(
        rest_table(
            &leg(),
            &hip().with_joints([1, 0]).with_rotations(false).with_style(Style::O3de)
        ),
        "Knee.Pos.X,Knee.Pos.Y,Knee.Pos.Z,Hip.Pos.X,Hip.Pos.Y,Hip.Pos.Z\n\
         1.00000000,0.00000000,0.00000000,0.00000000,2.00000000,0.50000000\n"
    );
}

#[test]
fn model_space_follows_parents_that_are_not_written() {
    let table = rest_table(&leg(), &WriteSettings::new().with_joints([1]).with_space(Space::Model));
    let row = table.lines().nth(1).unwrap().split(',');
    let numbers: Vec<f32> = row.map(|cell| cell.parse().unwrap()).collect();
    let expected = [0.0, 3.0, 0.5, 0.0, 1.0, 0.0, -1.0, 0.0, 0.0];
    approx::assert_abs_diff_eq!(&numbers[..], &expected[..], epsilon = 1e-6);
}

#[test]
fn poses_read_back_with_the_same_position_bits_and_rotations_within_1e_6() {
    let mut rng = Rng::with_seed(6);
    let mut rows = Vec::new();
    for row in 0..6000 {
        // Half turns have w = 0, and those about an axis or a diagonal have more zeros and ties.
        let mut q: [f64; 4] = match row % 3 {
            0 => [(); 4].map(|()| f64::from(rng.i8(-1..=1))),
            _ => [(); 4].map(|()| rng.f64() - 0.5),
        };
        q[3] *= rng.choice([1.0, 1e-4, 1e-8, 0.0]).unwrap();
        let length = q.iter().map(|c| c * c).sum::<f64>().sqrt();
        let position =
            [any_finite(&mut rng), rng.f32(), rng.choice([-0.0, 1e-45, f32::MAX]).unwrap()];
        if length > 0.0 {
            rows.push((
                rng.f64() * 1e4,
                at(position, q.map(|c| (c / length) as f32)),
                any_finite(&mut rng),
            ));
        }
    }

    for style in [Style::Default, Style::O3de] {
        let settings =
            WriteSettings::new().with_style(style).with_time(true).with_curves(["Smile"]);
        let mut writer = Writer::new(Vec::new(), &roots(&["Hip"]), &settings).unwrap();
        for &(time, joint, smile) in &rows {
            writer.write_row(time, &Pose::from_transforms(&[joint]), &[smile]).unwrap();
        }
        let file = writer.finish().unwrap();
        let mut reader = Reader::new(&file[..]).unwrap();
        for &(time, joint, smile) in &rows {
            let row = reader.read_row().unwrap().unwrap();
            let read = row.transforms()[0];
            let error = |sign: f32| {
                (0..4)
                    .map(|i| (sign * read.rotation[i] - joint.rotation[i]).abs())
                    .fold(0.0, f32::max)
            };
            assert!(error(1.0).min(error(-1.0)) < 1e-6, "{joint:?} came back as {read:?}");
            if style == Style::Default {
                assert_eq!(read.translation.map(f32::to_bits), joint.translation.map(f32::to_bits));
                assert_eq!((row.time(), row.curves()[0].to_bits()), (Some(time), smile.to_bits()));
            }
        }
        assert!(reader.read_row().unwrap().is_none());
    }
}

#[test]
fn the_o3de_style_rounds_as_printf_does() {
    let mut rng = Rng::with_seed(7);
    let settings = WriteSettings::new().with_style(Style::O3de).with_time(true).with_curves(["a"]);
    let mut writer = Writer::new(Vec::new(), None, &settings).unwrap();
    let mut expected = String::from("Time,a\n");
    // Odd multiples of 1/512 are ties at eight decimals.
    let edges = [-0.0, -1e-12, 1.0 / 512.0, 3.0 / 512.0, 0.999_999_94, 9.999_999e9, 1e10, f32::MIN];
    let random = (0..20_000).map(|_| (rng.f32() - 0.5) * 10_f32.powi(rng.i32(-9..12)));
    for (row, value) in edges.into_iter().chain(random).enumerate() {
        let time = row as f64 / 120.0;
        writer.write_curves(time, &[value]).unwrap();
        expected += &format!("{time:.8},{value:.8}\n");
    }
    let file = String::from_utf8(writer.finish().unwrap()).unwrap();
    assert_eq!(file.lines().zip(expected.lines()).find(|(a, b)| a != b), None);
    assert_eq!(file.len(), expected.len());
}

#[test]
fn curves_are_written_without_a_skeleton() {
    let settings = WriteSettings::new().with_time(true).with_curves(["Smile", "Brow, left"]);
    let mut writer = Writer::new(Vec::new(), None, &settings).unwrap();
    writer.write_curves(0.0, &[0.25, 1.0]).unwrap();
    writer.write_curves(0.5, &[0.1, -1.0]).unwrap();
    assert_eq!(writer.finish().unwrap(), b"Time,Smile,\"Brow, left\"\n0,0.25,1\n0.5,0.1,-1\n");
}

#[test]
fn a_comma_in_a_name_does_not_shift_columns() {
    assert_eq!(
        rest_table(&roots(&["arm,L"]), &WriteSettings::new().with_rotations(false)),
        "\"arm,L.Position.X\",\"arm,L.Position.Y\",\"arm,L.Position.Z\"\n0,0,0\n"
    );
}

#[test]
fn names_that_a_spreadsheet_would_run_stay_text() {
    let names = ["=1+1", "+a", "-a", "@a", "\t=a", "'=a", "'a", "a;=b", "=A(\"b\")"];
    let writer = Writer::new(Vec::new(), None, &WriteSettings::new().with_curves(names)).unwrap();
    assert_eq!(
        String::from_utf8(writer.finish().unwrap()).unwrap(),
        "'=1+1,'+a,'-a,'@a,\"'\t=a\",''=a,'a,\"a;=b\",\"'=A(\"\"b\"\")\"\n"
    );
}

#[test]
fn any_name_reads_back_as_it_was() {
    let pieces = [
        ",", "\"", "\n", "\r", "\r\n", "'", "=", "-", "@", " ", "\t", ";", ".", "a", "A", "É",
        "腕", "\u{feff}", ".Pos.X", "Time",
    ];
    let mut rng = Rng::with_seed(8);
    let mut written = 0;
    for _ in 0..3000 {
        let [first, second, curve]: [String; 3] =
            [(); 3].map(|()| (0..rng.usize(..5)).map(|_| rng.choice(pieces).unwrap()).collect());
        if first == second {
            continue;
        }
        let skeleton = roots(&[&first, &second]);
        let settings = WriteSettings::new().with_curves([&curve]);
        let mut writer = match Writer::new(Vec::new(), &skeleton, &settings) {
            Err(Error::Table { fault: Fault::UnusableName, .. }) => continue,
            writer => writer.unwrap(),
        };
        let Err(Error::Table { line, .. }) = writer.write_row(0.0, skeleton.rest(), &[f32::NAN])
        else {
            panic!("NaN was written");
        };
        writer.write_row(0.0, skeleton.rest(), &[0.5]).unwrap();
        let file = writer.finish().unwrap();

        let mut reader = Reader::new(&file[..]).unwrap();
        assert!(reader.joints().iter().map(|joint| joint.name()).eq([&first, &second]));
        assert_eq!(reader.curve_names(), [curve]);
        let row = reader.read_row().unwrap().unwrap();
        assert_eq!((row.line(), row.curves()), (line, &[0.5][..]));
        written += 1;
    }
    assert!(written > 1000);
}

#[test]
fn bad_settings_are_refused_before_the_file_is_touched() {
    let path = format!("{}/csv_write_kept.csv", env!("CARGO_TARGET_TMPDIR"));
    let mut writer = Writer::create(&path, &leg(), &WriteSettings::new()).unwrap();
    writer.write_pose(leg().rest()).unwrap();
    writer.finish().unwrap();

    let refusal = |settings| Writer::create(&path, &leg(), &settings).unwrap_err();
    let all = WriteSettings::new;
    assert!(matches!(refusal(all().with_joints([2])), Error::Argument(_)));
    for settings in [all().with_joints([]), all().with_positions(false).with_rotations(false)] {
        assert!(matches!(refusal(settings), Error::NoColumns));
    }
    for settings in [all().with_joints([1, 1]), all().with_curves(["a", "a"])] {
        assert!(matches!(refusal(settings), Error::Table { fault: Fault::DuplicateColumn, .. }));
    }
    for name in ["", "time", "a ", "Toe.pos.x", "Unnamed: 0"] {
        let error = refusal(all().with_curves([name]));
        assert!(matches!(error, Error::Table { fault: Fault::UnusableName, .. }), "{name}");
    }
    assert!(Reader::open(&path).unwrap().read_row().unwrap().is_some());

    let missing = format!("{path}.folder/out.csv");
    for error in
        [Writer::create(&missing, &leg(), &all()).unwrap_err(), Reader::open(&missing).unwrap_err()]
    {
        assert!(error.to_string().starts_with(&missing));
        assert!(matches!(error, Error::Io(error) if error.kind() == io::ErrorKind::NotFound));
    }
}

#[test]
fn a_bad_row_is_not_written_and_the_writer_carries_on() {
    let settings = WriteSettings::new().with_joints([1]).with_time(true).with_curves(["Smile"]);
    let leg = leg();
    let mut writer = Writer::new(Vec::new(), &leg, &settings).unwrap();
    let knee = |knee| Pose::from_transforms(&[Transform::IDENTITY, knee]);
    let refusals = [
        (writer.write_row(0.0, &Pose::new(3), &[0.0]), "`pose` has length 3"),
        (writer.write_curves(0.0, &[0.0]), "`pose` has length 0"),
        (writer.write_pose(leg.rest()), "`curves` has length 0"),
        (
            writer.write_row(f64::NAN, leg.rest(), &[0.0]),
            "line 2, column `Time`: the number is NaN",
        ),
        (writer.write_row(0.0, leg.rest(), &[f32::INFINITY]), "line 2, column `Smile`"),
        (
            writer.write_row(0.0, &knee(at([0.0, f32::NAN, 0.0], [1.0; 4])), &[0.0]),
            "`Knee.Position.Y`",
        ),
        (writer.write_row(0.0, &knee(at([0.0; 3], [0.0; 4])), &[0.0]), "no rotation"),
    ];
    for (result, expected) in refusals {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    writer.write_row(0.5, &knee(at([0.0; 3], [0.0, 0.0, 3.0, 0.0])), &[1.0]).unwrap();
    let file = writer.finish().unwrap();
    assert!(file.ends_with(b",Smile\n0.5,0,0,0,-1,0,0,0,-1,0,1\n"));

    let mut timed = Writer::new(io::sink(), &leg, &WriteSettings::new().with_time(true)).unwrap();
    assert!(matches!(timed.write_pose(leg.rest()), Err(Error::TimeNeeded)));
}

/// Fails once when it has taken `room` bytes, or else when it is flushed.
struct Failing {
    room: Option<usize>,
}

impl Write for Failing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.room.take() {
            Some(0) => Err(io::ErrorKind::StorageFull.into()),
            Some(room) => {
                self.room = Some(room.saturating_sub(bytes.len()));
                Ok(room.min(bytes.len()))
            }
            None => Ok(bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.room.is_some() { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }
}

#[test]
fn every_io_error_reaches_the_caller_even_one_who_checks_only_the_end() {
    const ROWS: usize = 40_000;
    let is_full = |error| matches!(error, Error::Io(e) if e.kind() == io::ErrorKind::StorageFull);
    let size = "a\n".len() + ROWS * "0.5\n".len();
    for (room, fails_in_a_row) in [(0, true), (70_001, true), (size - 1, false), (size, false)] {
        let settings = WriteSettings::new().with_curves(["a"]);
        let mut writer = Writer::new(Failing { room: Some(room) }, None, &settings).unwrap();
        let results: Vec<_> = (0..ROWS).map(|_| writer.write_curves(0.0, &[0.5])).collect();
        let mut from_failure = results.into_iter().skip_while(Result::is_ok).peekable();
        assert_eq!(from_failure.peek().is_some(), fails_in_a_row, "{room}");
        assert!(from_failure.all(|result| result.is_err_and(is_full)), "{room}");
        assert!(writer.finish().is_err_and(is_full), "{room}");
    }
}

#[test]
fn a_name_with_a_nul_is_refused() {
    let result = Writer::new(Vec::new(), None, &WriteSettings::new().with_curves(["a\0b"]));
    assert!(matches!(result, Err(Error::Table { fault: Fault::NotText, .. })));
}
