//! An event file: `time,subject[,mirror subject]`, with or without a header.

use anyhow::{Context, Result, bail, ensure};

use super::Remarks;
use super::dialect::{self, SAMPLE_ROWS, Sheet};
use super::rows::{Row, is_number};
use crate::limits;
use crate::report::{self, quoted};

const FORM: &str = "time,subject[,mirror subject]";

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
    top: usize,
    time: usize,
    subject: usize,
    mirror_subject: Option<usize>,
    /// How many columns a row may fill.
    width: usize,
}

pub(super) fn read(text: &str, remarks: &mut Remarks) -> Result<Vec<EventRow>> {
    let sheet = Sheet::new(text)?;
    let layout = match sheet.rows().take(SAMPLE_ROWS).find(is_header) {
        Some(header) => Layout::by_name(&header, remarks)?,
        None => Layout::by_place(&sheet, remarks)?,
    };
    let decimal_commas = sheet.has_decimal_commas(layout.top, |column| column == layout.time)?;
    let mut events = Vec::new();
    for row in sheet.rows_after(layout.top) {
        let limit = limits::EVENTS;
        ensure!(events.len() < limit, "line {}: over the limit of {limit} events", row.line);
        events.push(
            layout.event(&row, decimal_commas).with_context(|| format!("line {}", row.line))?,
        );
    }
    ensure!(!events.is_empty(), "the file has no events; each line should be `{FORM}`");
    Ok(events)
}

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Time,
    Subject,
    MirrorSubject,
}

fn field(name: &str) -> Option<Field> {
    match name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "").as_str() {
        "time" | "times" | "timesec" | "timeseconds" | "seconds" | "t" => Some(Field::Time),
        "subject" | "event" | "name" | "label" => Some(Field::Subject),
        name if name.starts_with("mirror") => Some(Field::MirrorSubject),
        _ => None,
    }
}

fn is_header(row: &Row) -> bool {
    let has = |wanted| row.cells().any(|cell| field(cell) == Some(wanted));
    has(Field::Time) && has(Field::Subject) && !row.has_number()
}

impl Layout {
    fn by_name(header: &Row, remarks: &mut Remarks) -> Result<Self> {
        let find = |wanted, exact_name: &str| {
            let mut found: Vec<_> =
                header.filled().filter(|(_, c)| field(c) == Some(wanted)).collect();
            if found.iter().any(|(_, cell)| cell.eq_ignore_ascii_case(exact_name)) {
                found.retain(|(_, cell)| cell.eq_ignore_ascii_case(exact_name));
            }
            if let [(_, first), (_, second), ..] = found[..] {
                let (line, first, second) = (header.line, quoted(first), quoted(second));
                bail!("line {line}: both {first} and {second} could be the {exact_name}");
            }
            Ok(found.first().map(|&(column, _)| column))
        };
        let layout = Self {
            top: header.line,
            time: find(Field::Time, "time")?.context("there is no time column")?,
            subject: find(Field::Subject, "subject")?.context("there is no subject column")?,
            mirror_subject: find(Field::MirrorSubject, "mirror subject")?,
            width: header.filled().last().map_or(0, |(column, _)| column + 1),
        };
        let used = [Some(layout.time), Some(layout.subject), layout.mirror_subject];
        let unused = header.filled().filter(|&(column, _)| !used.contains(&Some(column)));
        let unused = report::list(unused.map(|(_, name)| quoted(name)));
        if !unused.is_empty() {
            remarks.notes.push(format!("columns left out: {unused}"));
        }
        // `time,subject` over rows of three cells still has the usual form.
        if layout.mirror_subject.is_none()
            && [layout.time + 2, layout.subject + 1] == [layout.width; 2]
        {
            return Ok(Self::in_order(layout.top, layout.time));
        }
        Ok(layout)
    }

    /// The events start at the first row that starts with a number.
    fn by_place(sheet: &Sheet<'_>, remarks: &mut Remarks) -> Result<Self> {
        let mut rows = sheet.rows();
        if let (Some(first), Some(second)) = (rows.next(), rows.next())
            && let Some(time) = numbered_columns(&first, &second)
        {
            return Ok(Self::in_order(first.line, time));
        }
        let mut above = None;
        for row in sheet.rows() {
            let Some((column, _)) = row.filled().next().filter(|(_, cell)| is_number(cell)) else {
                above = Some(row);
                continue;
            };
            if let Some(above) = above {
                check_heading(sheet, &above, column, above.line + 1 == row.line)?;
                remarks.notes.push(format!(
                    "line {} is taken as a heading, and what follows as `{FORM}`",
                    above.line
                ));
            }
            return Ok(Self::in_order(row.line - 1, column));
        }
        bail!("no line starts with a time in seconds; each should be `{FORM}`")
    }

    const fn in_order(top: usize, time: usize) -> Self {
        Self { top, time, subject: time + 1, mirror_subject: Some(time + 2), width: time + 3 }
    }

    fn event(&self, row: &Row, decimal_commas: bool) -> Result<EventRow> {
        ensure!(!row.unclosed_quote, "a quote is not closed");
        let time = seconds(row.cell(self.time), decimal_commas)?;
        if let Some((_, cell)) = row.filled().find(|&(column, _)| column >= self.width) {
            bail!("{} is one cell too many for `{FORM}`", quoted(cell));
        }
        let subject = row.cell(self.subject);
        let mirror_subject = self.mirror_subject.map_or("", |column| row.cell(column));
        ensure!(!subject.is_empty(), "the event has no subject; the form is `{FORM}`");
        ensure!(
            !is_number(subject) || mirror_subject.is_empty() || is_number(mirror_subject),
            "the subject {} looks like part of a time; the form is `{FORM}`",
            quoted(subject)
        );
        Ok(EventRow { time, subject: subject.into(), mirror_subject: mirror_subject.into() })
    }
}

/// Where the times are, if `header` is pandas's `0,1` or `0,1,2` over subjects that are words.
fn numbered_columns(header: &Row, next: &Row) -> Option<usize> {
    let (time, _) = header.filled().next()?;
    let names: Vec<_> = header.filled().map(|(_, name)| name).collect();
    let numbered = matches!(names[..], ["0", "1"] | ["0", "1", "2"]);
    (numbered && is_number(next.cell(time)) && !is_number(next.cell(time + 1))).then_some(time)
}

/// Makes sure that the row above the first event is a title or header, and not a mistyped event.
fn check_heading(sheet: &Sheet<'_>, heading: &Row, time: usize, adjoins: bool) -> Result<()> {
    let (line, first) = (heading.line, heading.cell(time));
    let subjects = |row: &Row| [1, 2].map(|offset| row.cell(time + offset).to_owned());
    let own = subjects(heading);
    let recurs = sheet.rows_after(line).take(SAMPLE_ROWS).any(|row| {
        subjects(&row).iter().any(|subject| !subject.is_empty() && own.contains(subject))
    });
    let folded = first.to_lowercase();
    let is_name = first.contains(char::is_alphabetic)
        && !first.ends_with(['!', '?'])
        && !first.contains(char::is_numeric)
        && !["n/a", "#n/a", "na", "none", "null"].contains(&folded.as_str());
    if recurs || (adjoins && !own[0].is_empty() && !is_name) {
        seconds(first, false).with_context(|| format!("line {line}"))?;
    }
    let other_units = ["frame", "frames", "ms", "msec", "milliseconds", "phase", "tick", "ticks"];
    ensure!(
        own[0].is_empty()
            || !folded.split(|c: char| !c.is_alphabetic()).any(|w| other_units.contains(&w)),
        "line {line}: the first column is {}, but event times must be in seconds",
        quoted(first)
    );
    Ok(())
}

fn seconds(cell: &str, decimal_commas: bool) -> Result<f64> {
    ensure!(!cell.is_empty(), "the time is empty");
    let mixed = cell.contains(if decimal_commas { '.' } else { ',' });
    let time = cell.replace(',', ".").replace('\u{2212}', "-").parse::<f64>().ok();
    time.filter(|time| time.is_finite() && !mixed).with_context(|| {
        let advice = dialect::number_advice(cell, decimal_commas);
        format!("the time {} is not a number of seconds{advice}", quoted(cell))
    })
}
