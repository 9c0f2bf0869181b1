//! The CSV reader on files that other tools wrote, and on bad ones.

use std::io::{self, Read};

use blendlane::csv::{Error, Fault, ReadSettings, Reader};
use blendlane::pose::{Skeleton, Transform};

const AXES: &str =
    "j.RotBasisX.X,j.RotBasisX.Y,j.RotBasisX.Z,j.RotBasisY.X,j.RotBasisY.Y,j.RotBasisY.Z";

/// Each row's line, and its time, positions and curves end to end.
fn read(input: impl Read, settings: &ReadSettings) -> Result<Vec<(u64, Vec<f32>)>, Error> {
    let mut reader = Reader::with_settings(input, settings)?;
    let mut rows = Vec::new();
    while let Some(row) = reader.read_row()? {
        let mut numbers = Vec::from_iter(row.time().map(|time| time as f32));
        numbers.extend(row.transforms().iter().flat_map(|joint| joint.translation));
        numbers.extend(row.curves());
        rows.push((row.line(), numbers));
    }
    Ok(rows)
}

#[track_caller]
fn fault(input: impl Read) -> (u64, Option<String>, Fault) {
    match read(input, &ReadSettings::new()) {
        Err(Error::Table { line, column, fault, .. }) => (line, column, fault),
        other => panic!("{other:?}"),
    }
}

/// Gives one byte at a time, with an interruption before each.
struct Trickle<'a>(&'a [u8], bool);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1 = !self.1;
        if self.1 { Err(io::ErrorKind::Interrupted.into()) } else { self.0.read(&mut buffer[..1]) }
    }
}

#[test]
fn ordinary_variations_read_alike_and_keep_their_line_numbers() {
    let files = [
        (2, "Time,j.Position.X,j.Position.Y,j.Position.Z,c\n0.5,1,2,-3,4\n"),
        (2, "TIME,J.POS.X,j.pos.y,j.Position.z,c\n0.5,1,2,-3,4"),
        (2, "c,j.Pos.Z,Time (s),j.Pos.X,j.Pos.Y\r\n4,-3,.5,1.0,+2e0\r\n"),
        (2, "\u{feff}\"Time\",\"j.Pos.X\",j.Pos.Y,j.Pos.Z,c\r\"0.5\",1,2,\u{2212}3,4\r"),
        (2, "Time , \"j.Pos.X\", j.Pos.Y, j.Pos.Z, c \n 0.5 , \"1\",\t2, -3,\u{a0}4\n"),
        (2, "Time, j.Pos.X, j.Pos.Y, j.Pos.Z,\t \"c, \"\" ,\"\"d\"\n0.5, 1, 2, -3, 4\n"),
        (2, "# Time,j.Pos.X,j.Pos.Y,j.Pos.Z,c\n50%,100.0 %,2,-300%,4\n"),
        (2, ",Unnamed: 0,Time,j.Pos.X,j.Pos.Y,j.Pos.Z,c\n7,x,0.5,1,2,-3,4\n"),
        (2, "Time,,j.Pos.X,j.Pos.Y,j.Pos.Z,c,\n0.5,,1,2,-3,4,,,\n,,,\n\n"),
        (7, "\u{feff}\r\n\nTime,j.Pos.X,j.Pos.Y,j.Pos.Z,c\r\n\r\n  \r,,,,\n0.5,1,2,-3,4\n"),
        (4, "Time,j.Pos.X,j.Pos.Y,j.Pos.Z,\"c\r\n\nd\"\n0.5,1,2,-3,\"4\n\"\n"),
    ];
    for (line, file) in files {
        let expected = [(line, vec![0.5, 1.0, 2.0, -3.0, 4.0])];
        let settings = ReadSettings::new();
        assert_eq!(read(file.as_bytes(), &settings).unwrap(), expected, "{file:?}");
        assert_eq!(read(Trickle(file.as_bytes(), false), &settings).unwrap(), expected, "{file:?}");
    }
}

#[test]
fn settings_describe_a_spreadsheets_dialect() {
    let file = "\"Take 3\r\n\r\nnotes;a;b\r\nwell, fine;0,5;-1.234,5\r\n\r\n;1\u{202f}000;2,5E-1";
    let settings = ReadSettings::new()
        .with_skipped_lines(2)
        .with_delimiter(b';')
        .with_decimal_comma(true)
        .with_ignored_columns([9, 0]);
    let expected = [(4, vec![0.5, -1234.5]), (6, vec![1000.0, 0.25])];
    assert_eq!(read(file.as_bytes(), &settings).unwrap(), expected);
    let past_the_end = read(file.as_bytes(), &settings.with_skipped_lines(u64::MAX));
    assert!(matches!(past_the_end, Err(Error::NoColumns)));
}

#[test]
fn a_separator_that_might_be_a_decimal_mark_is_not_guessed_at() {
    let number = |cell: &str, decimal_comma| {
        let settings = ReadSettings::new().with_delimiter(b';').with_decimal_comma(decimal_comma);
        read(format!("a\n{cell}").as_bytes(), &settings).ok().map(|rows| rows[0].1[0])
    };
    assert_eq!(number("1,234,567.5", false), Some(1_234_567.5));
    for cell in ["1,234", "0,5", "1,23.5", "0,123.5", "1234,567.5", "1 2", "1.2.3", "1,e10.5"] {
        assert_eq!(number(cell, false), None, "{cell}");
        let swapped: String = (cell.chars())
            .map(|c| {
                if c == '.' {
                    ','
                } else if c == ',' {
                    '.'
                } else {
                    c
                }
            })
            .collect();
        assert_eq!(number(&swapped, true), None, "{swapped}");
    }
}

#[test]
fn bad_input_names_its_line_and_column() {
    let not_a_number = |text: &str| Fault::NotANumber(text.into());
    let cases = [
        ("a,b\n1,2\n\n3\n".into(), 4, Some("b"), Fault::ShortRow),
        ("a,b\r1,2\r3,\r".into(), 3, Some("b"), Fault::EmptyCell),
        (",a,b\n0,,\n".into(), 2, Some("a"), Fault::EmptyCell),
        ("a,b\r\n1,two\r\n".into(), 2, Some("b"), not_a_number("two")),
        ("Time,b\n1s,2\n".into(), 2, Some("Time"), not_a_number("1s")),
        ("a,b\n1,NaN\n".into(), 2, Some("b"), Fault::NotFinite),
        ("a,b\n-inf,1\n".into(), 2, Some("a"), Fault::NotFinite),
        ("a,b\n1,1e39\n".into(), 2, Some("b"), Fault::NotFinite),
        ("a,b\n1,2,3\n".into(), 2, None, Fault::UnnamedCell(3)),
        ("a,,b\n1,2,3\n".into(), 2, None, Fault::UnnamedCell(2)),
        ("a,b\n1,\"2\n3,4\n".into(), 2, None, Fault::UnclosedQuote),
        ("a,b\n1,\"2".into(), 2, None, Fault::UnclosedQuote),
        ("\na,b,a\n".into(), 2, Some("a"), Fault::DuplicateColumn),
        ("Time,time\n".into(), 1, Some("time"), Fault::DuplicateColumn),
        ("j.Pos.X,j.Position.X\n".into(), 1, Some("j.Position.X"), Fault::DuplicateColumn),
        ("j.Pos.X,j.Pos.Z\n".into(), 1, Some("j.Pos.Y"), Fault::MissingColumn),
        (AXES.replace("BasisY", "Other"), 1, Some("j.RotBasisY.X"), Fault::MissingColumn),
        (format!("{AXES}\n0,0,0,0,1,0"), 2, Some("j.RotBasisX.X"), Fault::NoRotation),
        (format!("{AXES}\n1,0,0,0,0,0"), 2, Some("j.RotBasisX.X"), Fault::NoRotation),
        (format!("{AXES}\n.1,.2,.3,-.3,-.6,-.9"), 2, Some("j.RotBasisX.X"), Fault::NoRotation),
        ("a\0,\0b\0\n\0".into(), 1, None, Fault::NotText),
    ];
    for (file, line, column, expected) in cases {
        let file: String = file;
        assert_eq!(fault(file.as_bytes()), (line, column.map(String::from), expected), "{file:?}");
    }
    assert_eq!(fault(&b"\xC9paule\n1\n"[..]), (1, None, Fault::NotText));
    for file in ["", "\u{feff}", "\n , \n", "Unnamed: 0\n1\n"] {
        assert!(matches!(Reader::new(file.as_bytes()), Err(Error::NoColumns)), "{file:?}");
    }
}

#[test]
fn columns_may_come_in_any_order_and_letter_case() {
    let file = "Smile,hand.pos.z,hand.pos.y,hand.pos.x\n0.5,3,2,1\n0.5,3,,1\n";
    let mut reader = Reader::new(file.as_bytes()).unwrap();
    assert_eq!((reader.joints()[0].name(), &reader.curve_names()[0][..]), ("hand", "Smile"));
    assert_eq!(reader.read_row().unwrap().unwrap().transforms()[0].translation, [1.0, 2.0, 3.0]);
    let error = reader.read_row().unwrap_err();
    assert_eq!(error.to_string(), "line 3, column `hand.pos.y`: the cell is empty");
}

#[test]
fn a_message_is_one_short_line() {
    let file = format!("\"a\nb\"\n{}\n", "x".repeat(500));
    let message = read(file.as_bytes(), &ReadSettings::new()).unwrap_err().to_string();
    assert_eq!(
        message,
        format!("line 3, column `a\\nb`: `{}...` is not a number", "x".repeat(100))
    );
}

#[test]
fn an_endless_row_is_refused() {
    assert_eq!(fault(b"a\n\n".chain(io::repeat(b'1'))), (3, None, Fault::RowTooLarge));
    let stray_quote = format!("a,b\n\"{}", "1,2,3,4\n".repeat(400_000));
    assert_eq!(fault(stray_quote.as_bytes()), (2, None, Fault::UnclosedQuote));
    let many_cells = format!("a\n{}\n", ",".repeat(1 << 20));
    assert_eq!(fault(many_cells.as_bytes()), (2, None, Fault::RowTooLarge));
}

#[test]
fn reading_goes_on_after_a_bad_row_and_an_io_error_is_not_the_end_of_the_file() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    let mut reader = Reader::new(b"a\nx\n2\n3".chain(Broken)).unwrap();
    assert!(matches!(reader.read_row(), Err(Error::Table { line: 2, .. })));
    assert_eq!(reader.read_row().unwrap().unwrap().curves(), [2.0]);
    let error = reader.read_row().unwrap_err();
    assert!(matches!(error, Error::Io(error) if error.kind() == io::ErrorKind::ConnectionReset));
}

#[test]
fn the_words_of_a_column_may_be_spaced() {
    let header = AXES.replace("RotBasisX", "Rot Basis X").replace("RotBasisY", "rot_basis_y");
    let reader = Reader::new(header.as_bytes()).unwrap();
    assert!(reader.joints()[0].has_rotation() && reader.curve_names().is_empty());
}

#[test]
fn axes_are_made_orthonormal() {
    let file = format!("{AXES}\n0,1e-30,0,-2e30,5e30,0\n");
    let mut reader = Reader::new(file.as_bytes()).unwrap();
    let half = std::f32::consts::FRAC_1_SQRT_2;
    assert_eq!(
        reader.read_row().unwrap().unwrap().transforms()[0].rotation,
        [0.0, 0.0, half, half]
    );
}

#[test]
fn a_row_sets_only_what_it_has_of_a_pose() {
    let rest = Transform { translation: [7.0; 3], rotation: [0.5; 4], scale: [2.0; 3] };
    let skeleton = Skeleton::new(["k", "j", "other"], &[None; 3], &[rest; 3]).unwrap();
    let file =
        format!("{AXES},K.Pos.X,K.Pos.Y,K.Pos.Z,k.Pos.X,k.Pos.Y,k.Pos.Z\n1,0,0,0,-1,0,9,9,9,1,2,3");
    let mut reader = Reader::new(file.as_bytes()).unwrap();
    let row = reader.read_row().unwrap().unwrap();

    let mut pose = skeleton.rest().clone();
    assert_eq!(row.apply(&skeleton, &mut pose).unwrap(), 2);
    let moved = Transform { translation: [1.0, 2.0, 3.0], ..rest };
    let turned = Transform { rotation: [1.0, 0.0, 0.0, 0.0], ..rest };
    assert_eq!(pose.iter().collect::<Vec<_>>(), [moved, turned, rest]);
    let mut too_short = blendlane::pose::Pose::new(2);
    assert!(matches!(row.apply(&skeleton, &mut too_short), Err(Error::Argument(_))));
}

#[test]
fn a_row_finds_joints_in_another_letter_case_once_exact_names_are_served() {
    let names = ["Épaule", "Hip", "hip"];
    let skeleton = Skeleton::new(names, &[None; 3], &[Transform::IDENTITY; 3]).unwrap();
    let file = "épaule.pos.x,épaule.pos.y,épaule.pos.z,hip.pos.x,hip.pos.y,hip.pos.z\n1,1,1,2,2,2";
    let (mut reader, mut pose) = (Reader::new(file.as_bytes()).unwrap(), skeleton.rest().clone());
    assert_eq!(reader.read_row().unwrap().unwrap().apply(&skeleton, &mut pose).unwrap(), 2);
    assert_eq!(pose.iter().map(|joint| joint.translation[0]).collect::<Vec<_>>(), [1.0, 0.0, 2.0]);
}

#[test]
fn a_name_that_starts_like_numpys_comment_mark_reads_back() {
    let settings = blendlane::csv::WriteSettings::new().with_curves(["# of steps", "# Time"]);
    let file = blendlane::csv::Writer::new(Vec::new(), None, &settings).unwrap().finish().unwrap();
    assert_eq!(Reader::new(&file[..]).unwrap().curve_names(), ["# of steps", "# Time"]);
}

/// Visiting every column for every row would take 10¹⁰ steps.
#[test]
fn unused_columns_cost_nothing_in_rows_that_end_before_them() {
    let file = format!("a{}\n{}", ",".repeat(100_000), "1\n".repeat(100_000));
    assert_eq!(read(file.as_bytes(), &ReadSettings::new()).unwrap().len(), 100_000);
}

#[test]
fn a_delimiter_that_cannot_part_cells_is_refused() {
    for byte in [b'"', b'\r', b'\n', 0xff] {
        let result =
            Reader::with_settings(&b"a\n1\n"[..], &ReadSettings::new().with_delimiter(byte));
        assert!(matches!(result, Err(Error::UnusableDelimiter(given)) if given == byte));
    }
}

#[test]
fn whole_thousands_are_read_only_on_request() {
    for (cell, decimal_comma) in [("1,234", false), ("1.234", true)] {
        let settings = ReadSettings::new().with_delimiter(b';').with_decimal_comma(decimal_comma);
        let file = format!("a\n{cell}");
        assert!(read(file.as_bytes(), &settings).is_err());
        let rows = read(file.as_bytes(), &settings.with_whole_thousands(true)).unwrap();
        assert_eq!(rows, [(2, vec![1234.0])]);
    }
}
