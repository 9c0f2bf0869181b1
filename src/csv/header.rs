//! Works out from the header where each cell of a row belongs.

use std::collections::{HashMap, HashSet};
use std::string::String;
use std::vec::Vec;

use super::error::{Error, Fault};
use super::names::{self, Meaning, POSITION, ROTATION, SLOTS};
use super::records::Record;
use super::settings::Style;

/// A joint that a table has columns for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Joint {
    name: String,
    /// The column of each slot.
    pub(super) columns: [Option<usize>; SLOTS],
}

impl Joint {
    /// Its name, as the header spells it.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the table has its position.
    #[must_use]
    pub fn has_position(&self) -> bool {
        self.columns[POSITION.start].is_some()
    }

    /// Whether the table has its rotation.
    #[must_use]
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
    Joint {
        joint: usize,
        slot: usize,
    },
    Curve(usize),
}

#[derive(Debug, Default)]
pub(super) struct Header {
    pub names: Vec<String>,
    pub targets: Vec<Target>,
    pub joints: Vec<Joint>,
    pub joints_by_name: HashMap<String, usize>,
    pub curves: Vec<String>,
    pub has_time: bool,
    /// How many cells a row needs to reach the last column that holds numbers.
    pub needed_cells: usize,
}

impl Header {
    pub fn parse(record: &Record, ignored: &[usize]) -> Result<Self, Error> {
        let line = record.line;
        let names = (0..record.width())
            .map(|column| match record.text(column) {
                _ if ignored.binary_search(&column).is_ok() => Ok(None),
                Some(text) if !text.contains('\0') => Ok(Some(names::from_cell(text, column))),
                _ => Err(Error::in_row(line, Fault::NotText)),
            })
            .collect::<Result<Vec<Option<&str>>, Error>>()?;
        let meanings: Vec<_> = names.iter().map(|name| name.map(names::meaning)).collect();
        let case_matters = names_told_apart_by_case(&meanings);

        let mut header = Self::default();
        let (mut joint_indices, mut curves) = (HashMap::new(), HashSet::new());
        let mut table_style = Style::Default;
        let mut before_first_name = true;
        for (column, (name, meaning)) in names.into_iter().zip(meanings).enumerate() {
            let name = name.unwrap_or_default();
            let (target, is_new) = match meaning {
                None | Some(Meaning::Index) => (Target::Ignored, true),
                Some(Meaning::Unnamed) if before_first_name => (Target::Ignored, true),
                Some(Meaning::Unnamed) => (Target::Nowhere, true),
                Some(Meaning::Time) => (Target::Time, !header.has_time),
                Some(Meaning::Curve) => {
                    header.curves.push(name.into());
                    (Target::Curve(header.curves.len() - 1), curves.insert(name))
                }
                Some(Meaning::Joint { name, slot, style }) => {
                    let folded = name.to_lowercase();
                    let exact = case_matters.contains(&folded).then_some(name);
                    let joint = *joint_indices.entry((folded, exact)).or_insert_with(|| {
                        header.joints.push(Joint { name: name.into(), columns: [None; SLOTS] });
                        header.joints.len() - 1
                    });
                    if POSITION.contains(&slot) {
                        table_style = style;
                    }
                    let earlier = header.joints[joint].columns[slot].replace(column);
                    (Target::Joint { joint, slot }, earlier.is_none())
                }
            };
            if !is_new {
                return Err(Error::in_cell(line, name, Fault::DuplicateColumn));
            }
            before_first_name &= name.is_empty();
            header.has_time |= target == Target::Time;
            if !matches!(target, Target::Ignored | Target::Nowhere) {
                header.needed_cells = column + 1;
            }
            header.names.push(name.into());
            header.targets.push(target);
        }

        if let Some(column) = header.missing_column(table_style) {
            return Err(Error::in_cell(line, &column, Fault::MissingColumn));
        }
        if header.joints.is_empty() && header.curves.is_empty() && !header.has_time {
            return Err(Error::NoColumns);
        }
        header.joints_by_name =
            header.joints.iter().map(|joint| joint.name.clone()).zip(0..).collect();
        Ok(header)
    }

    /// The first column that a position or rotation lacks while it has others.
    fn missing_column(&self, style: Style) -> Option<String> {
        self.joints.iter().find_map(|Joint { name, columns }| {
            let slot = [POSITION, ROTATION]
                .into_iter()
                .filter(|slots| columns[slots.clone()].iter().any(Option::is_some))
                .find_map(|mut slots| slots.find(|&slot| columns[slot].is_none()))?;
            Some(names::joint_column(name, slot, style))
        })
    }
}

/// `Hips` and `hips` are one joint, unless both have the same column. Gives those in lower case.
fn names_told_apart_by_case(meanings: &[Option<Meaning<'_>>]) -> HashSet<String> {
    let (mut seen, mut repeated) = (HashSet::new(), HashSet::new());
    for meaning in meanings {
        if let Some(Meaning::Joint { name, slot, .. }) = meaning
            && !seen.insert((name.to_lowercase(), slot))
        {
            repeated.insert(name.to_lowercase());
        }
    }
    repeated
}
