//! Works out from the header where each cell of a row belongs.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::string::String;
use std::vec::Vec;

use super::error::{Error, Fault};
use super::names::{self, Meaning, POSITION, ROTATION, SLOTS};
use super::records::Record;
use super::settings::Style;

/// A joint that a table has columns for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Joint {
    pub(super) name: String,
    /// The column of each slot.
    pub(super) columns: [Option<usize>; SLOTS],
}

impl Joint {
    /// Its name, as the header spells it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the table has its position.
    pub fn has_position(&self) -> bool {
        self.columns[POSITION.start].is_some()
    }

    /// Whether the table has its rotation.
    pub fn has_rotation(&self) -> bool {
        self.columns[ROTATION.start].is_some()
    }
}

/// Where a column's cells go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Target {
    Ignored,
    /// The column has no name, so its cells must be empty.
    Nowhere,
    Time,
    /// Counted through all joints.
    Slot(usize),
    Curve(usize),
}

#[derive(Debug, Default)]
pub(super) struct Header {
    pub columns: Vec<(String, Target)>,
    pub joints: Vec<Joint>,
    pub joints_by_name: HashMap<String, usize>,
    pub curves: Vec<String>,
    pub has_time: bool,
    /// How many cells a row needs to reach the last column that holds numbers.
    pub needed_cells: usize,
}

impl Header {
    pub fn parse(record: &Record, ignored: &[usize]) -> Result<Self, Error> {
        let name_of = |column| match record.text(column) {
            _ if ignored.binary_search(&column).is_ok() => Ok(("", Meaning::Index)),
            Some(text) if !text.contains('\0') => {
                let name = names::from_cell(text, column);
                Ok((name, names::meaning(name)))
            }
            _ => Err(Error::in_row(record.line, Fault::NotText)),
        };
        let columns = (0..record.width()).map(name_of).collect::<Result<Vec<_>, _>>()?;
        let case_matters = names_told_apart_by_case(&columns);
        let first_named = columns.iter().position(|(name, _)| !name.is_empty());

        let (mut header, mut joints, mut curves) =
            (Self::default(), HashMap::new(), HashSet::new());
        for (column, &(name, meaning)) in columns.iter().enumerate() {
            let (target, is_new) = match meaning {
                Meaning::Unnamed if Some(column) > first_named => (Target::Nowhere, true),
                Meaning::Unnamed | Meaning::Index => (Target::Ignored, true),
                Meaning::Time => (Target::Time, !std::mem::replace(&mut header.has_time, true)),
                Meaning::Curve => {
                    header.curves.push(name.into());
                    (Target::Curve(header.curves.len() - 1), curves.insert(name))
                }
                Meaning::Joint(name, slot) => {
                    let folded = name.to_lowercase();
                    let exact = case_matters.contains(&folded).then_some(name);
                    let joint = *joints.entry((folded, exact)).or_insert_with(|| {
                        header.joints_by_name.insert(name.into(), header.joints.len());
                        header.joints.push(Joint { name: name.into(), columns: [None; SLOTS] });
                        header.joints.len() - 1
                    });
                    let earlier = header.joints[joint].columns[slot].replace(column);
                    (Target::Slot(SLOTS * joint + slot), earlier.is_none())
                }
            };
            if !is_new {
                return Err(Error::in_cell(record.line, name, Fault::DuplicateColumn));
            }
            if !matches!(target, Target::Ignored | Target::Nowhere) {
                header.needed_cells = column + 1;
            }
            header.columns.push((name.into(), target));
        }
        match header.missing_column() {
            Some(column) => Err(Error::in_cell(record.line, &column, Fault::MissingColumn)),
            None if header.needed_cells == 0 => Err(Error::NoColumns),
            None => Ok(header),
        }
    }

    /// The first column that a position or rotation lacks while it has others.
    fn missing_column(&self) -> Option<String> {
        let (name, slot) = self.joints.iter().find_map(|Joint { name, columns }| {
            let begun = |slots: &Range<usize>| slots.clone().any(|slot| columns[slot].is_some());
            let mut slots = [POSITION, ROTATION].into_iter().filter(begun).flatten();
            Some((name, slots.find(|&slot| columns[slot].is_none())?))
        })?;
        let short = self.columns.iter().any(|(name, _)| name.to_lowercase().contains(".pos."));
        Some(names::joint_column(name, slot, if short { Style::O3de } else { Style::Default }))
    }
}

/// `Hips` and `hips` are one joint, unless both have the same column. Gives those in lower case.
fn names_told_apart_by_case(columns: &[(&str, Meaning<'_>)]) -> HashSet<String> {
    let mut seen = HashSet::new();
    let repeated = columns.iter().filter_map(|&(_, meaning)| {
        let Meaning::Joint(name, slot) = meaning else { return None };
        seen.replace((name.to_lowercase(), slot)).map(|(folded, _)| folded)
    });
    repeated.collect()
}
