//! Solving for a number. A level gives `others + share · x`, where `x` is any one of its inputs or
//! its initial value.

use super::stack::Stack;
use crate::kind::Number;

/// Undoes the levels from the highest down to the unknown's. It goes one level at a time because
/// each rounds its result, which for `i32` is to a whole number.
pub fn solve<K: Number>(stack: &Stack<K>, mut target: K::Value) -> Option<K::Value> {
    let (wide, zeros) = (stack.map::<f64>(K::widen), stack.map::<f64>(|_| 0.0));
    let mut end = stack.terms.len();
    for level in wide.terms.chunk_by(|a, b| a.level == b.level).rev() {
        let start = end - level.len();
        let (terms, zeroed) = (&stack.terms[start..end], &zeros.terms[start..end]);
        let undo = |others: f64, share: f64| (K::widen(target) - others) / share;
        if level.iter().any(|term| term.is_unknown) {
            let below = stack.blend(&stack.terms[..start], stack.initial, target);
            let x = undo(wide.blend(level, K::widen(below), 0.0), zeros.blend(zeroed, 0.0, 1.0));
            return nearest::<K>(x, |value| stack.blend(terms, below, value) == target);
        }
        let x = undo(wide.blend(level, 0.0, 0.0), zeros.blend(zeroed, 1.0, 0.0));
        target = nearest::<K>(x, |initial| stack.blend(terms, initial, target) == target)?;
        end = start;
    }
    None
}

/// The value nearest `x`. Halfway between two whole numbers, often only one `hits` the target.
fn nearest<K: Number>(x: f64, hits: impl Fn(K::Value) -> bool) -> Option<K::Value> {
    let value = K::narrow(x)?;
    let error = K::widen(value) - x;
    let other = K::narrow(x - error).filter(|&other| error.abs() == 0.5 && hits(other));
    Some(other.filter(|_| !hits(value)).unwrap_or(value))
}
