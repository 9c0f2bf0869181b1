//! Numbers on the command line.

use blendlane_import::RATES;

pub fn finite<T: std::str::FromStr + Into<f64> + Copy>(text: &str) -> Result<T, String> {
    let finite = text.trim().parse().ok().filter(|&number: &T| number.into().is_finite());
    finite.ok_or_else(|| format!("`{text}` is not a finite number"))
}

pub fn rate(text: &str) -> Result<f64, String> {
    let (least, most) = RATES.into_inner();
    let within = Some(finite(text)?).filter(|rate| RATES.contains(rate));
    within.ok_or_else(|| format!("must be from {least} to {most} frames a second"))
}

pub fn not_negative<T: std::str::FromStr + Into<f64> + Copy>(text: &str) -> Result<T, String> {
    Some(finite::<T>(text)?)
        .filter(|&number| number.into() >= 0.0)
        .ok_or_else(|| "must not be negative".into())
}

pub fn threshold(text: &str) -> Result<f32, String> {
    Some(finite(text)?)
        .filter(|&threshold| threshold >= f32::MIN_POSITIVE)
        .ok_or_else(|| "must be positive, and at least 1.2e-38".into())
}
