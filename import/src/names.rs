//! Names of joints and curves: keeping them apart, and finding the one that a user means.

use std::collections::HashMap;

use crate::error::{Result, error};
use crate::message::quoted;

/// The names that are taken, each with the last number that was tried after it.
#[derive(Default)]
pub struct Taken(pub HashMap<String, usize>);

impl Taken {
    /// A name that is taken gets `#2`, `#3` and so on. An empty one is `fallback` and its `index`.
    pub fn claim(&mut self, wanted: &str, fallback: &str, index: usize) -> String {
        let wanted = if wanted.is_empty() { format!("{fallback}{index}") } else { wanted.into() };
        let (mut name, mut number) = (wanted.clone(), *self.0.get(&wanted).unwrap_or(&1));
        while self.0.contains_key(&name) {
            number += 1;
            name = format!("{wanted}#{number}");
        }
        self.0.extend([(wanted, number), (name.clone(), 1)]);
        name
    }
}

/// Claims each name with its index. No new name takes one that is given later.
pub fn make_unique<'a>(names: impl Iterator<Item = (&'a str, usize)>, noun: &str) -> Vec<String> {
    let mut taken = Taken::default();
    let mut is_first = |name: &str| !name.is_empty() && taken.0.insert(name.into(), 1).is_none();
    let names: Vec<_> = names.map(|(name, at)| (is_first(name.trim()), name.trim(), at)).collect();
    let unique = |(first, name, at): (_, &str, _)| {
        if first { name.into() } else { taken.claim(name, noun, at) }
    };
    names.into_iter().map(unique).collect()
}

/// A list of names to look others up in: exactly, or else in another letter case.
#[derive(Default)]
pub struct Lookup {
    names: Vec<String>,
    exact: HashMap<String, usize>,
    folded: HashMap<String, usize>,
    /// By [`bare`] name, or `None` where several names have that.
    bare: HashMap<String, Option<usize>>,
}

impl Lookup {
    /// Joints are also found in another namespace, or none, if that leaves no doubt.
    pub fn of_joints(names: &[String]) -> Self {
        let mut lookup = Self::default();
        for name in names {
            let index = lookup.push(name);
            lookup.bare.entry(bare(name)).and_modify(|only| *only = None).or_insert(Some(index));
        }
        lookup
    }

    pub fn push(&mut self, name: &str) -> usize {
        let index = self.names.len();
        self.names.push(name.to_owned());
        self.exact.entry(name.to_owned()).or_insert(index);
        self.folded.entry(name.to_lowercase()).or_insert(index);
        index
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.find_whole(name).or_else(|| *self.bare.get(&bare(name))?)
    }

    fn find_whole(&self, name: &str) -> Option<usize> {
        self.exact.get(name).or_else(|| self.folded.get(&name.to_lowercase())).copied()
    }

    /// Finds each name, giving no index twice. Exact matches go first.
    pub fn match_all(&self, names: &[&str]) -> Vec<Option<usize>> {
        let mut used = vec![false; self.names.len()];
        let mut claim = |index: &usize| !std::mem::replace(&mut used[*index], true);
        let exact = names.iter().map(|&name| self.exact.get(name).copied().filter(&mut claim));
        let mut found: Vec<_> = exact.collect();
        for find in [Self::find_whole, Self::find] {
            for (found, name) in found.iter_mut().zip(names).filter(|(found, _)| found.is_none()) {
                *found = find(self, name).filter(&mut claim);
            }
        }
        found
    }

    /// Finds a joint that the user named, or suggests the nearest.
    pub fn joint(&self, wanted: &str) -> Result<usize> {
        self.find(wanted).ok_or_else(|| {
            let hint = match self.nearest(wanted) {
                _ if wanted.split(',').all(|part| self.find(part).is_some()) => {
                    "give each its own `mask=`".into()
                }
                Some(name) => format!("did you mean {}?", quoted(name)),
                None => "`blendlane info` lists a file's joints".into(),
            };
            error!(NotFound, "there is no joint {}; {hint}", quoted(wanted))
        })
    }

    /// A slip of one letter, or else the shortest name that holds `wanted`, or else a likeness.
    fn nearest(&self, wanted: &str) -> Option<&String> {
        let wanted = wanted.to_lowercase();
        let distance = |name: &str| {
            let name = name.to_lowercase();
            // A name with a prefix such as `mixamorig:` is near, however long the prefix.
            let edits = strsim::osa_distance(&bare(&name), &wanted)
                .min(strsim::osa_distance(&name, &wanted));
            let (slip, holds) = (edits <= 1, name.contains(&wanted));
            (slip || holds || 2 * edits <= wanted.len()).then_some((!slip, !holds, edits))
        };
        let near = self.names.iter().filter_map(|name| Some((distance(name)?, name)));
        near.min_by_key(|near| near.0).map(|near| near.1)
    }
}

/// A name in lower case, without its namespace (`mixamorig:`) or its path in the scene (`rig|`).
/// Its spaces are underscores, as in a BVH file that the command wrote.
fn bare(name: &str) -> String {
    name.rsplit([':', '|']).next().unwrap_or_default().to_lowercase().replace(' ', "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_names_never_take_a_given_one() {
        let names = ["a", "a", "a#2", "", "node3"].into_iter().zip(0..);
        assert_eq!(make_unique(names, "node"), ["a", "a#3", "a#2", "node3#2", "node3"]);
    }

    #[test]
    fn a_suggestion_is_near_or_holds_the_word() {
        let lookup =
            Lookup::of_joints(&["root", "b_Head_05", "LeftArm", "LeftForeArm"].map(String::from));
        let cases = [
            ("head", "`b_Head_05`"),
            ("arm", "`LeftArm`"),
            ("LetfAmr", "`LeftArm`"),
            ("Tail", "blendlane info"),
            ("root,LeftArm", "its own `mask=`"),
        ];
        for (wanted, hint) in cases {
            let message = lookup.joint(wanted).unwrap_err().to_string();
            assert!(message.contains(hint), "{message}");
        }
    }

    #[test]
    fn a_namespace_is_passed_over_only_where_that_leaves_no_doubt() {
        let lookup = Lookup::of_joints(&["a:Hips", "b:Hips", "a:Head"].map(String::from));
        assert_eq!(lookup.match_all(&["c:Hips", "c:Head"]), [None, Some(2)]);
        assert_eq!(lookup.match_all(&["Head", "A:head"]), [None, Some(2)]);
    }

    #[test]
    fn an_exact_match_beats_one_in_another_case() {
        let lookup = Lookup::of_joints(&["Hip".into(), "Knee".into()]);
        assert_eq!(
            lookup.match_all(&["hip", "Hip", "KNEE", "Toe"]),
            [None, Some(0), Some(1), None]
        );
    }
}
