//! A pose CSV file as a motion.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use blendlane::csv::grammar::{Meaning, Record, meaning_of_cell};
use blendlane::csv::{self, Fault, ReadSettings, Reader};
use blendlane::pose::{Skeleton, Target, Transform};

use super::dialect::{self, Sheet, has_number, is_number};
use super::timing;
use crate::error::{At, Error, Result, ensure, error};
use crate::file::{Format, MotionFile, ReadOptions};
use crate::limits::{self, CLIP_BYTES, CURVES, JOINTS};
use crate::message::{list, quoted};
use crate::motion::Columns;
use crate::warning::Warnings;

pub fn read(text: &str, options: &ReadOptions, warnings: &mut Warnings) -> Result<MotionFile> {
    let mut sheet = Sheet::new(text)?;
    if is_one_column_with_decimal_commas(&sheet) {
        sheet = Sheet::split_at(sheet.text, b';', 0)?;
    }
    let header = find_header(&sheet)?;
    let ignored = text_columns(&sheet, header);
    let holds_numbers = |i| !header.cell(i).is_empty() && ignored.binary_search(&i).is_err();
    let (decimal_comma, certain) = sheet.decimal_mark(header.line, holds_numbers)?;
    let settings = ReadSettings::new()
        .with_delimiter(sheet.delimiter)
        .with_decimal_comma(decimal_comma)
        .with_whole_thousands(certain)
        .with_skipped_lines(header.line - 1)
        .with_ignored_columns(ignored.iter().copied());
    if sheet.sample[0].line < header.line {
        warnings.note(format!("the table starts at line {}", header.line));
    }
    if !ignored.is_empty() {
        let names = list(ignored.iter().map(|&column| match header.cell(column) {
            "" => format!("column {}", column + 1),
            name => quoted(name),
        }));
        warnings.dropped(format!("left out for holding text and no numbers: {names}"));
    }
    let mut reader = Reader::with_settings(sheet.text.as_bytes(), &settings)?;
    warn_of_false_curves(reader.curve_names(), reader.has_time(), warnings);

    let (joints, curves) = (reader.joints().len(), reader.curve_names().len());
    limits::check(joints, "joints", JOINTS)?;
    ensure!(joints + curves > 0, "the table has no joints and no curves");
    let mut targets: Vec<_> = (0..curves).map(Target::Curve).collect();
    for (index, joint) in reader.joints().iter().enumerate() {
        targets.extend(joint.has_position().then_some(Target::Translation(index)));
        targets.extend(joint.has_rotation().then_some(Target::Rotation(index)));
    }
    let mut columns = Columns::new(targets);
    let most_rows = CLIP_BYTES / (joints * size_of::<Transform>() + 4 * curves + 8);
    let (mut rows, mut times) = (0, Vec::new());
    while let Some(row) = reader.read_row().map_err(|error| with_advice(error, &sheet, header))? {
        let line = row.line();
        limits::check(rows + 1, "rows of this width", most_rows)?;
        if let (Some(&last), Some(time)) = (times.last(), row.time()) {
            ensure!(time > last, "line {line}: times must rise, but {time:?} follows {last:?}");
        }
        times.extend(row.time());
        columns.push(row.transforms(), row.curves())?;
        rows += 1;
    }
    ensure!(rows > 0, "the table has a header but no rows");

    let names = reader.joints().iter().map(csv::Joint::name);
    let skeleton = Skeleton::new(names, &vec![None; joints], &vec![Transform::IDENTITY; joints])?;
    let motion = timing::motion(columns, rows, &times, options.rate, warnings)?;
    Ok(MotionFile {
        curves: reader.curve_names().iter().map(|name| (name.clone(), 0.0)).collect(),
        has_time_column: reader.has_time(),
        ..MotionFile::new(Format::Csv, skeleton, motion)
    })
}

/// With one column, no delimiter shows: `0,5` under a lone name is a half, not two cells.
fn is_one_column_with_decimal_commas(sheet: &Sheet<'_>) -> bool {
    let is_digits = |cell: &str| !cell.contains('.') && is_number(cell);
    let is_split =
        |row: &Record| row.width() == 2 && is_digits(row.cell(0)) && is_digits(row.cell(1));
    sheet.delimiter == b','
        && sheet.sample.iter().any(is_split)
        && sheet.sample.iter().all(|row| row.width() == 1 || is_split(row))
}

fn count(row: &Record, is_wanted: fn(Meaning<'_>) -> bool) -> usize {
    row.filled().filter(|(_, name)| is_wanted(meaning_of_cell(name))).count()
}

/// The row of column names, which may have a title, export details or group names above it. Too
/// many curves or joints are refused before any memory is spent on them.
fn find_header<'a>(sheet: &'a Sheet<'_>) -> Result<&'a Record> {
    let last = sheet.sample.last().ok_or_else(|| error!("the table is empty"))?;
    // NumPy saves so by default. Names may hold spaces, so the header could not be split.
    let spaced =
        last.width() == 1 && !has_number(last) && last.cell(0).split_whitespace().all(is_number);
    ensure!(!spaced, "the numbers are parted by spaces; save the table with commas or tabs");

    let joint_columns = |row| count(row, |meaning| matches!(meaning, Meaning::Joint(..)));
    let has_time = |row| count(row, |meaning| meaning == Meaning::Time) > 0;
    // Curves may be named by number, but then only a time column shows that they are names.
    let is_data = |row| 2 * dialect::numbers(row).count() > row.filled().count() && !has_time(row);
    // Blank lines divide the rows into blocks, and titles are in the earlier ones.
    let (mut block, mut next_line) = (0, 0);
    let header = sheet.sample.iter().find(|row| joint_columns(row) > 0).or_else(|| {
        sheet.sample.iter().take_while(|row| !is_data(row)).max_by_key(|row| {
            block += usize::from(row.line != next_line);
            next_line = row.line + u64::from(!row.cell(0).starts_with("```"));
            let names: HashSet<_> = row.filled().map(|(_, cell)| cell).collect();
            // Of equals, the first is the header: names must not be taken from a row of units.
            (!has_number(row), has_time(row), block, names.len(), Reverse(row.line))
        })
    });
    let line = header.unwrap_or(&sheet.sample[0]).line;
    let header = header.ok_or_else(|| {
        error!("line {line} holds numbers, but a clip needs a header of column names")
    })?;
    let curves = count(header, |meaning| meaning == Meaning::Curve);
    limits::check(curves, "curves", CURVES).at(format_args!("line {line}"))?;
    let fits = joint_columns(header) <= 9 * JOINTS;
    ensure!(fits, TooLarge, "line {line}: there are more joints than the limit of {JOINTS}");
    Ok(header)
}

/// The columns that would be curves but hold text and never a number, such as notes or timecodes.
fn text_columns(sheet: &Sheet<'_>, header: &Record) -> Vec<usize> {
    let is_free = |&column: &usize| {
        !matches!(meaning_of_cell(header.cell(column)), Meaning::Joint(..) | Meaning::Time)
    };
    let mut unsettled: HashSet<usize> = (0..header.width()).filter(is_free).collect();
    let (mut texts, mut any_number) = (BTreeSet::<usize>::new(), false);
    let mut rows = sheet.rows_after(header.line).flatten();
    while let Some(row) = rows.next().filter(|_| !unsettled.is_empty()) {
        any_number = any_number || has_number(&row);
        for (column, cell) in row.filled() {
            if unsettled.contains(&column) && is_number(cell) {
                unsettled.remove(&column);
            }
            texts.extend(unsettled.get(&column));
        }
    }
    // With no number anywhere, the reader's error for the first cell says more.
    texts.into_iter().filter(|column| any_number && unsettled.contains(column)).collect()
}

/// Points out curves whose names say that they were meant as times or as parts of a joint.
fn warn_of_false_curves(curves: &[String], has_time: bool, warnings: &mut Warnings) {
    const TIMES: [&str; 7] = ["t", "time", "times", "timestamp", "sec", "secs", "seconds"];
    const PARTS: [&str; 8] = ["rot", "quat", "euler", "orient", "scale", "pos", "trans", "loc"];
    const TIME_ADVICE: &str = "for their times, call it `Time` and give seconds";
    const JOINT_ADVICE: &str = "a joint's columns are `Name.Position`, `Name.RotBasisX` and \
                                `Name.RotBasisY`, each with `.X`, `.Y` and `.Z`";
    let mut parts = Vec::new();
    for (name, folded) in curves.iter().map(|name| (quoted(name), name.to_lowercase())) {
        let words: Vec<_> = folded.split(|c: char| !c.is_alphabetic()).collect();
        let unit =
            dialect::other_time_unit(&folded).or(TIMES.contains(&words[0]).then_some("times"));
        if let Some(unit) = unit.filter(|_| !has_time) {
            warnings.doubt(format!("{name} is a curve, not the rows' {unit}; {TIME_ADVICE}"));
        } else if let [.., part, "x" | "y" | "z" | "w"] = words[..] {
            parts.extend(PARTS.iter().any(|known| part.starts_with(known)).then_some(name));
        }
    }
    if !parts.is_empty() {
        warnings.doubt(format!("read as curves, not as a joint: {}; {JOINT_ADVICE}", list(parts)));
    }
}

fn with_advice(error: csv::Error, sheet: &Sheet<'_>, header: &Record) -> Error {
    let csv::Error::Table { line, fault, .. } = &error else { return error.into() };
    let below: Vec<_> = sheet.rows_after(header.line).flatten().take(2).collect();
    let advice = match (fault, &below[..]) {
        (_, [first, second]) if first.line == *line && !has_number(first) && has_number(second) => {
            "; keep one row of column names, with no units or titles below it"
        }
        (Fault::NotANumber(cell), _) => dialect::number_advice(cell),
        (Fault::UnnamedCell(_), _) if sheet.delimiter == b',' => {
            "; a number with a comma in it needs quotes"
        }
        _ => return error.into(),
    };
    error!("{error}{advice}")
}
