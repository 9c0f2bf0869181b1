//! A pose CSV file as a table in memory.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, ensure};
use blendlane::csv::{self, Fault, ReadSettings, Reader};
use blendlane::pose::Transform;

use super::Remarks;
use super::dialect::{self, SAMPLE_ROWS, Sheet};
use super::rows::{Row, is_number};
use crate::limits;
use crate::report::{self, quoted};

/// At least one row of finite numbers, with at least one joint or curve.
#[derive(Debug, PartialEq)]
pub struct Table {
    pub joints: Vec<TableJoint>,
    pub curves: Vec<String>,
    pub rows: usize,
    /// Strictly rising, but perhaps uneven and not from 0.
    pub times: Option<Vec<f64>>,
    /// Rows by joints. What the file lacks is as in the identity.
    pub transforms: Vec<Transform>,
    /// Rows by curves.
    pub values: Vec<f32>,
}

#[derive(Debug, PartialEq)]
pub struct TableJoint {
    pub name: String,
    pub has_position: bool,
    pub has_rotation: bool,
}

pub(super) fn read(text: &str, remarks: &mut Remarks) -> Result<Table> {
    let mut sheet = Sheet::new(text)?;
    if is_one_column_with_decimal_commas(&sheet) {
        sheet.delimiter = b';';
    }
    ensure!(
        !is_parted_by_spaces(&sheet),
        "the numbers are parted by spaces; save the table with commas or tabs"
    );
    let header = find_header(&sheet)?;
    check_width(&header)?;
    let ignored = text_columns(&sheet, &header);
    let holds_numbers = |i| !header.cell(i).is_empty() && ignored.binary_search(&i).is_err();
    let decimal_commas = sheet.has_decimal_commas(header.line, holds_numbers)?;
    let settings = ReadSettings::new()
        .with_delimiter(sheet.delimiter)
        .with_decimal_comma(decimal_commas)
        .with_skipped_lines(header.line as u64 - 1)
        .with_ignored_columns(ignored.iter().copied());
    let table = read_table(sheet.text, &settings)
        .map_err(|error| with_advice(error, &sheet, &header, decimal_commas))?;

    if sheet.rows().next().is_some_and(|first| first.line < header.line) {
        remarks.notes.push(format!("the table starts at line {}", header.line));
    }
    if !ignored.is_empty() {
        let names = report::list(ignored.iter().map(|&column| match header.cell(column) {
            "" => format!("column {}", column + 1),
            name => quoted(name),
        }));
        remarks.warnings.push(format!("left out for holding text and no numbers: {names}"));
    }
    if let Some(name) =
        table.curves.iter().find(|name| table.times.is_none() && hints_at_time(name))
    {
        remarks.warnings.push(format!(
            "{} is read as a curve; for the rows' times, call it `Time` and give seconds",
            quoted(name)
        ));
    }
    Ok(table)
}

fn read_table(text: &str, settings: &ReadSettings) -> Result<Table> {
    let mut reader = Reader::with_settings(text.as_bytes(), settings)?;
    let (joints, curves) = (reader.joints().len(), reader.curve_names().len());
    ensure!(joints <= limits::JOINTS, "{joints} joints are over the limit of {}", limits::JOINTS);
    ensure!(joints + curves > 0, "the table has no joints and no curves");
    let joints = reader.joints().iter().map(|joint| TableJoint {
        name: joint.name().into(),
        has_position: joint.has_position(),
        has_rotation: joint.has_rotation(),
    });
    let mut table = Table {
        joints: joints.collect(),
        curves: reader.curve_names().into(),
        rows: 0,
        times: reader.has_time().then(Vec::new),
        transforms: Vec::new(),
        values: Vec::new(),
    };
    while let Some(row) = reader.read_row()? {
        table.push(row).with_context(|| format!("line {}", row.line()))?;
    }
    ensure!(table.rows > 0, "the table has a header but no rows");
    Ok(table)
}

impl Table {
    fn push(&mut self, row: csv::Row<'_>) -> Result<()> {
        let row_bytes =
            size_of_val(row.transforms()) + size_of_val(row.curves()) + size_of::<f64>();
        ensure!(
            self.rows < limits::CLIP_BYTES / row_bytes,
            "the clip is over the limit of {} MiB in memory",
            limits::CLIP_BYTES >> 20
        );
        if let (Some(times), Some(time)) = (&mut self.times, row.time()) {
            if let Some(last) = times.last() {
                ensure!(time > *last, "times must rise, but {time:?} follows {last:?}");
            }
            times.try_reserve(1)?;
            times.push(time);
        }
        self.transforms.try_reserve(row.transforms().len())?;
        self.transforms.extend_from_slice(row.transforms());
        self.values.try_reserve(row.curves().len())?;
        self.values.extend_from_slice(row.curves());
        self.rows += 1;
        Ok(())
    }
}

/// As NumPy saves by default. Names may hold spaces, so the header could not be split.
fn is_parted_by_spaces(sheet: &Sheet<'_>) -> bool {
    sheet.rows().take(SAMPLE_ROWS).last().is_some_and(|row| {
        // A lone number may have spaces between its thousands, but not two points.
        let cell = row.cell(0);
        row.cells().count() == 1
            && cell.matches('.').count() > 1
            && cell.split_whitespace().all(|word| word.parse::<f64>().is_ok())
    })
}

/// With one column, no delimiter shows: `0,5` under a lone name is a half, not two cells.
fn is_one_column_with_decimal_commas(sheet: &Sheet<'_>) -> bool {
    let is_digits = |cell: &str| !cell.contains('.') && is_number(cell);
    let fits = |row: Row| match row.cells().count() {
        1 => true,
        2 => row.cells().all(is_digits),
        _ => false,
    };
    sheet.delimiter == b','
        && sheet.rows().any(|row| row.has_number())
        && sheet.rows().take(SAMPLE_ROWS).all(fits)
}

/// The row of column names, which may have a title, export details or group names above it.
fn find_header(sheet: &Sheet<'_>) -> Result<Row> {
    let sample = || sheet.rows().take(SAMPLE_ROWS);
    if let Some(header) = sample().find(|row| row.cells().any(is_joint_column)) {
        return Ok(header);
    }
    // Curves may be named by number, but then only a time column shows that they are names.
    let is_data = |row: &Row| {
        2 * row.cells().filter(|cell| is_number(cell)).count() > row.filled().count()
            && !row.cells().any(dialect::is_time)
    };
    // Blank lines part the rows into blocks, and titles are in the earlier ones.
    let (mut block, mut next_line) = (0, 0);
    let header = sample().take_while(|row| !is_data(row)).max_by_key(|row| {
        block += usize::from(row.line != next_line);
        next_line = row.line + usize::from(!row.cell(0).starts_with("```"));
        let names: HashSet<_> = row.filled().map(|(_, cell)| cell).collect();

        let has_time = names.iter().any(|name| dialect::is_time(name));
        // Of equals, the first is the header: names must not be taken from a row of units.
        (!row.has_number(), has_time, block, names.len(), Reverse(row.line))
    });
    header.ok_or_else(|| match sheet.rows().next() {
        Some(row) => {
            anyhow!("line {} holds numbers, but a clip needs a header of column names", row.line)
        }
        None => anyhow!("the table is empty"),
    })
}

/// Refuses too many curves or joints before any memory is spent on them.
fn check_width(header: &Row) -> Result<()> {
    let (curves, limit) =
        (header.filled().filter(|(_, name)| is_curve(name)).count(), limits::CURVES);
    ensure!(curves <= limit, "line {}: {curves} curves are over the limit of {limit}", header.line);
    let (columns, limit) =
        (header.cells().filter(|name| is_joint_column(name)).count(), limits::JOINTS);
    ensure!(
        columns <= 9 * limit,
        "line {}: there are more joints than the limit of {limit}",
        header.line
    );
    Ok(())
}

fn is_curve(name: &str) -> bool {
    !is_joint_column(name) && !dialect::is_time(name)
}

fn is_joint_column(name: &str) -> bool {
    let mut parts = name.rsplitn(3, '.').map(|part| part.replace([' ', '_'], ""));
    let mut next_is = |words: &[&str]| {
        parts.next().is_some_and(|part| words.iter().any(|word| word.eq_ignore_ascii_case(&part)))
    };
    next_is(&["X", "Y", "Z"])
        && next_is(&["Position", "Pos", "RotBasisX", "RotBasisY"])
        && parts.next().is_some()
}

fn hints_at_time(name: &str) -> bool {
    let name = name.to_lowercase();
    let first_word = name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    ["t", "time", "times", "timestamp", "sec", "secs", "seconds"].contains(&first_word)
}

/// The columns that would be curves but hold text and never a number, such as notes or timecodes.
fn text_columns(sheet: &Sheet<'_>, header: &Row) -> Vec<usize> {
    let curves = header.cells().enumerate().filter(|(_, name)| is_curve(name));
    let mut open: Vec<(usize, bool)> = curves.map(|(column, _)| (column, false)).collect();
    let mut any_number = false;
    for row in sheet.rows_after(header.line) {
        any_number = any_number || row.has_number();
        let width = row.cells().count();
        let reached = open.partition_point(|&(column, _)| column < width);
        for (column, has_text) in &mut open[..reached] {
            *has_text |= !row.cell(*column).is_empty();
        }
        if open[..reached].iter().any(|&(column, _)| is_number(row.cell(column))) {
            open.retain(|&(column, _)| !is_number(row.cell(column)));
        }
        if open.is_empty() {
            break;
        }
    }
    // With no number anywhere, the reader's error for the first cell says more.
    open.into_iter()
        .filter(|&(_, has_text)| has_text && any_number)
        .map(|(column, _)| column)
        .collect()
}

fn with_advice(
    error: anyhow::Error,
    sheet: &Sheet<'_>,
    header: &Row,
    decimal_commas: bool,
) -> anyhow::Error {
    let Some(csv::Error::Table { line, fault, .. }) = error.downcast_ref() else { return error };
    let mut rows = sheet.rows_after(header.line);
    let is_second_header =
        rows.next().is_some_and(|row| row.line as u64 == *line && !row.has_number())
            && rows.next().is_some_and(|row| row.has_number());
    let advice = match fault {
        _ if is_second_header => "; keep one row of column names, with no units or titles below it",
        Fault::NotANumber(cell) => dialect::number_advice(cell, decimal_commas),
        Fault::UnnamedCell(_) if sheet.delimiter == b',' => {
            "; a number with a comma in it needs quotes"
        }
        _ => "",
    };
    anyhow!("{error}{advice}")
}
