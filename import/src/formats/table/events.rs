//! An event file: `time,subject[,mirror subject]`, with or without a header.

use blendlane::csv::grammar::{Parser, Record};

use super::dialect::{self, Sheet, has_number, is_number};
use crate::error::{At, Result, bail, ensure, error};
use crate::limits::{self, EVENTS};
use crate::message::{list, quoted};
use crate::warning::Warnings;

const FORM: &str = "`time,subject[,mirror subject]`";
const FIELDS: [&str; 3] = ["time", "subject", "mirror subject"];

#[derive(Debug, PartialEq)]
pub struct EventRow {
    /// Finite seconds.
    pub time: f64,
    pub subject: String,
    /// May be empty.
    pub mirror_subject: String,
}

/// Where the events are.
struct Layout {
    /// The last line that holds no event.
    top: u64,
    /// The column of each of [`FIELDS`].
    columns: [usize; 3],
    /// How many columns a row may fill.
    width: usize,
}

/// At least one event, in the file's order.
pub fn read(text: &str, warnings: &mut Warnings) -> Result<Vec<EventRow>> {
    let sheet = Sheet::new(text)?;
    let names = |row: &Record, wanted| row.filled().any(|(_, cell)| field(cell) == Some(wanted));
    let is_header = |row: &&Record| names(row, 0) && names(row, 1) && !has_number(row);
    let layout = match sheet.sample.iter().find(is_header) {
        Some(header) => Layout::by_name(header, warnings)?,
        None => Layout::by_place(&sheet, warnings)?,
    };
    let (comma, _) = sheet.decimal_mark(layout.top, |column| column == layout.columns[0])?;
    let mut events = Vec::new();
    for row in sheet.rows_after(layout.top) {
        let row = row?;
        let event =
            limits::check(events.len() + 1, "events", EVENTS).and(layout.event(&row, comma));
        events.push(event.at(format_args!("line {}", row.line))?);
    }
    ensure!(!events.is_empty(), "the file has no events; each line should be {FORM}");
    Ok(events)
}

/// Which of [`FIELDS`] a column's name stands for.
fn field(name: &str) -> Option<usize> {
    match name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "").as_str() {
        "time" | "times" | "timesec" | "timeseconds" | "seconds" | "t" => Some(0),
        "subject" | "event" | "name" | "label" => Some(1),
        name => name.starts_with("mirror").then_some(2),
    }
}

impl Layout {
    fn by_name(header: &Record, warnings: &mut Warnings) -> Result<Self> {
        let (top, width) =
            (header.line, header.filled().last().map_or(0, |(column, _)| column + 1));
        let mut columns = [width; 3];
        for (index, exact) in FIELDS.into_iter().enumerate() {
            let mut found: Vec<_> =
                header.filled().filter(|(_, c)| field(c) == Some(index)).collect();
            if found.iter().any(|(_, cell)| cell.eq_ignore_ascii_case(exact)) {
                found.retain(|(_, cell)| cell.eq_ignore_ascii_case(exact));
            }
            if let [(_, a), (_, b), ..] = found[..] {
                let (a, b) = (quoted(a), quoted(b));
                bail!(Ambiguous, "line {top}: both {a} and {b} could be the {exact}");
            }
            columns[index] = found.first().map_or(width, |&(column, _)| column);
        }
        let unused = header.filled().filter(|(column, _)| !columns.contains(column));
        let unused = list(unused.map(|(_, name)| quoted(name)));
        if !unused.is_empty() {
            warnings.note(format!("columns left out: {unused}"));
        }
        // `time,subject` over rows of three cells still has the usual form.
        let usual = Self::in_order(top, columns[0]);
        let is_usual = columns == usual.columns && width < usual.width;
        Ok(if is_usual { usual } else { Self { top, columns, width } })
    }

    /// The events start at the first row that starts with a number.
    fn by_place(sheet: &Sheet<'_>, warnings: &mut Warnings) -> Result<Self> {
        let time_column = |row: &Record| Some(row.filled().next().filter(|(_, c)| is_number(c))?.0);
        let first =
            sheet.sample.iter().enumerate().find_map(|(at, row)| Some((at, time_column(row)?)));
        let Some((at, time)) = first else {
            bail!("no line starts with a time in seconds; each should be {FORM}")
        };
        let (above, rows) = sheet.sample.split_at(at);
        if let Some(heading) = above.last() {
            let line = format!("line {}", heading.line);
            check_heading(heading, rows, time).at(&line)?;
            warnings.note(format!("{line} is taken as a heading, and what follows as {FORM}"));
        }
        // pandas heads unnamed columns `0,1` or `0,1,2`.
        let names: Vec<_> = rows[0].filled().map(|(_, name)| name).collect();
        let is_event = |row: &Record| is_number(row.cell(time)) && !is_number(row.cell(time + 1));
        let numbered =
            matches!(names[..], ["0", "1"] | ["0", "1", "2"]) && rows.get(1).is_some_and(is_event);
        Ok(Self::in_order(rows[0].line - u64::from(!numbered), time))
    }

    const fn in_order(top: u64, time: usize) -> Self {
        Self { top, columns: [time, time + 1, time + 2], width: time + 3 }
    }

    fn event(&self, row: &Record, decimal_comma: bool) -> Result<EventRow> {
        let [time, subject, mirror_subject] = self.columns.map(|column| row.cell(column));
        let time = seconds(time, decimal_comma)?;
        if let Some((_, cell)) = row.filled().find(|&(column, _)| column >= self.width) {
            bail!("{} is one cell too many for {FORM}", quoted(cell));
        }
        ensure!(!subject.is_empty(), "the event has no subject; the form is {FORM}");
        if is_number(subject) && !mirror_subject.is_empty() && !is_number(mirror_subject) {
            bail!("the subject {} looks like part of a time; the form is {FORM}", quoted(subject));
        }
        Ok(EventRow { time, subject: subject.into(), mirror_subject: mirror_subject.into() })
    }
}

/// Makes sure that the row above the first event is a title or header, and not a mistyped event.
fn check_heading(heading: &Record, events: &[Record], time: usize) -> Result<()> {
    let [first, subject, mirror_subject] = [0, 1, 2].map(|offset| heading.cell(time + offset));
    let mut later = events.iter().flat_map(|row| [row.cell(time + 1), row.cell(time + 2)]);
    let recurs = later.any(|cell| !cell.is_empty() && [subject, mirror_subject].contains(&cell));
    let folded = first.to_lowercase();
    let is_name = first.contains(char::is_alphabetic)
        && !first.ends_with(['!', '?'])
        && !first.contains(char::is_numeric)
        && !["n/a", "#n/a", "na", "none", "null"].contains(&folded.as_str());
    if recurs || (heading.line + 1 == events[0].line && !subject.is_empty() && !is_name) {
        seconds(first, false)?;
    }
    let is_other = !subject.is_empty()
        && (dialect::other_time_unit(first).is_some() || folded.contains("phase"));
    ensure!(!is_other, "the first column is {}, but event times must be in seconds", quoted(first));
    Ok(())
}

fn seconds(cell: &str, decimal_comma: bool) -> Result<f64> {
    ensure!(!cell.is_empty(), "the time is empty");
    let time = Parser::new(decimal_comma, false).parse(cell).ok().filter(|_| !cell.ends_with('%'));
    let advice = dialect::number_advice(cell);
    time.ok_or_else(|| error!("the time {} is not a number of seconds{advice}", quoted(cell)))
}
