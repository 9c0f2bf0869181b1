//! Pairs left names with right ones. A name has a side only if its partner exists, which is what
//! keeps `LowerBack` and `RL_BoneRoot` in the middle.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// Indices of left and right partners, in the order of the left ones.
pub fn pair(names: &[String]) -> Vec<(usize, usize)> {
    let mut paired = vec![false; names.len()];
    let mut pairs = Vec::new();
    let as_given: fn(&str) -> &str = |name| name;
    for simplify in [as_given, without_serial_number] {
        let mut by_pattern: BTreeMap<String, [Vec<usize>; 2]> = BTreeMap::new();
        for (index, name) in names.iter().enumerate().filter(|&(index, _)| !paired[index]) {
            for (side, pattern) in patterns(simplify(name)) {
                by_pattern.entry(pattern).or_default()[side].push(index);
            }
        }
        for [lefts, rights] in by_pattern.into_values().filter(|[l, r]| l.len() == r.len()) {
            for (left, right) in lefts.into_iter().zip(rights) {
                if !paired[left] && !paired[right] {
                    (paired[left], paired[right]) = (true, true);
                    pairs.push((left, right));
                }
            }
        }
    }
    pairs.sort_unstable();
    pairs
}

/// Each name's partner, or itself.
pub fn partners(count: usize, pairs: &[(usize, usize)]) -> Vec<usize> {
    let mut partners: Vec<_> = (0..count).collect();
    for &(left, right) in pairs {
        partners.swap(left, right);
    }
    partners
}

/// The pairs whose names say toe, or if there are none, foot.
pub fn named_feet(names: &[String], pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let named = |words: &[&str]| -> Vec<_> {
        let has_word = |name: String| words.iter().any(|word| name.contains(word));
        pairs.iter().copied().filter(|&(left, _)| has_word(names[left].to_lowercase())).collect()
    };
    let toes = named(&["toe"]);
    if toes.is_empty() { named(&["foot", "ankle", "ball_", "paw", "hoof"]) } else { toes }
}

/// The other side's name for each that has a side, by its own in lower case. One with no partner
/// here has a side only if it holds the word left or right.
pub fn opposites<'a>(names: impl Iterator<Item = &'a str>) -> HashMap<String, String> {
    let mut distinct: Vec<_> = names.map(str::to_owned).collect();
    distinct.sort_by_cached_key(|name| name.to_lowercase());
    distinct.dedup_by_key(|name| name.to_lowercase());
    let partners = partners(distinct.len(), &pair(&distinct));
    let opposites = distinct.iter().zip(partners).filter_map(|(name, partner)| {
        let partner = Some(&distinct[partner]).filter(|&partner| partner != name);
        Some((name.to_lowercase(), partner.cloned().or_else(|| with_other_side(name))?))
    });
    opposites.collect()
}

fn with_other_side(name: &str) -> Option<String> {
    let words = [["left", "right"], ["Left", "Right"], ["LEFT", "RIGHT"]];
    let mut swaps = words.into_iter().flat_map(|[left, right]| [(left, right), (right, left)]);
    swaps.find_map(|(own, other)| {
        let is_word = |&at: &usize| starts_word(name, at) && starts_word(name, at + own.len());
        let at = name.match_indices(own).map(|(at, _)| at).find(is_word)?;
        Some([&name[..at], other, &name[at + own.len()..]].concat())
    })
}

/// Some exporters end each name with its place in the file: `b_LeftFoot02_018`.
fn without_serial_number(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(['_', '.']).unwrap_or(name)
}

/// Each way to read a side (0 left, 1 right) into a name, with the name left when it is blanked.
fn patterns(name: &str) -> Vec<(usize, String)> {
    let lower = name.to_ascii_lowercase();
    let blanked = |marks: &[Range<usize>]| {
        let mut pattern = lower.clone();
        marks.iter().rev().for_each(|mark| pattern.replace_range(mark.clone(), "\0"));
        pattern
    };
    let mut found = Vec::new();
    for (side, word) in ["left", "right"].into_iter().enumerate() {
        let marks = lower.match_indices(&word[..1]).filter_map(|(at, _)| {
            let whole = lower[at..].starts_with(word).then_some(at..at + word.len());
            whole.or(starts_word(name, at).then_some(at..at + 1))
        });
        let marks: Vec<_> = marks.take(8).collect();
        found.extend(marks.chunks(1).map(|mark| (side, blanked(mark))));
        // `LeftEar.L` says it twice.
        let sure = |mark: &Range<usize>| mark.len() > 1 || starts_word(name, mark.end);
        let sure: Vec<_> = marks.into_iter().filter(sure).collect();
        if sure.len() > 1 {
            found.push((side, blanked(&sure)));
        }
    }
    found
}

fn starts_word(name: &str, at: usize) -> bool {
    let (before, mut after) = (name[..at].chars().next_back(), name[at..].chars());
    let (Some(before), Some(letter)) = (before, after.next()) else { return true };
    let capital = letter.is_uppercase()
        && (before.is_lowercase() || after.next().is_some_and(char::is_lowercase));
    !before.is_alphabetic() || !letter.is_alphabetic() || capital
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_from_real_files_find_their_partners() {
        let partners = [
            ["LeftFoot", "RightFoot"],
            ["LHipJoint", "RHipJoint"],
            ["lHand", "rHand"],
            ["lRing1", "rRing1"],
            ["lfemur", "rfemur"],
            ["pelvis.L", "pelvis.R"],
            ["toe1-1.L", "toe1-1.R"],
            ["Foot_L", "Foot_R"],
            ["ShinL", "ShinR"],
            ["CC_Base_L_Foot", "CC_Base_R_Foot"],
            ["Bip01 L Thigh", "Bip01 R Thigh"],
            ["mixamorig:LeftArm", "mixamorig:RightArm"],
            ["b_LeftFoot01_017", "b_RightFoot01_021"],
            ["b_LeftFoot02_018", "b_RightFoot02_022"],
            ["LEFT_KNEE", "RIGHT_KNEE"],
            ["LeftEar.L", "RightEar.R"],
            ["épaule_l", "épaule_r"],
            ["eyeBlinkLeft", "eyeBlinkRight"],
        ];
        let alone = ["LowerBack", "RL_BoneRoot", "Root", "LeftHolster", "Collar", "Collal"];
        let names: Vec<_> =
            partners.as_flattened().iter().chain(&alone).map(|&name| name.into()).collect();
        let expected: Vec<_> = (0..partners.len()).map(|pair| (2 * pair, 2 * pair + 1)).collect();
        assert_eq!(pair(&names), expected);
    }
}
