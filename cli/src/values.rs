//! Numbers and names on the command line.

use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use blendlane_import::RATES;

pub fn finite<T: FromStr + Into<f64> + Copy>(text: &str) -> Result<T> {
    let finite = text.trim().parse().ok().filter(|&number: &T| number.into().is_finite());
    finite.with_context(|| format!("`{text}` is not a finite number"))
}

pub fn rate(text: &str) -> Result<f64> {
    let (rate, (least, most)) = (finite(text)?, RATES.into_inner());
    ensure!(RATES.contains(&rate), "must be from {least} to {most} frames a second");
    Ok(rate)
}

pub fn not_negative<T: FromStr + Into<f64> + Copy>(text: &str) -> Result<T> {
    Some(finite::<T>(text)?).filter(|&number| number.into() >= 0.0).context("must not be negative")
}

pub fn threshold(text: &str) -> Result<f32> {
    let normal = Some(finite(text)?).filter(|&threshold| threshold >= f32::MIN_POSITIVE);
    normal.context("must be positive, and at least 1.2e-38")
}

/// The one of `values` that stands where `text` does among `names`, of which there are several.
pub fn named<T: Copy>(text: &str, names: &[&str], values: &[T]) -> Result<T> {
    let found = names.iter().position(|name| name.eq_ignore_ascii_case(text.trim()));
    let (others, last) = (names[..names.len() - 1].join(", "), names[names.len() - 1]);
    Ok(values[found.with_context(|| format!("`{text}` is not {others} or {last}"))?])
}
