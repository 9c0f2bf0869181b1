//! Laying a clip's fields out at given steps, and writing its rows.

use alloc::vec;
use alloc::vec::Vec;
use core::array::from_fn;

use blendlane_kernels::pose::{Compact, KEY_ONE, KeyField, Layout, NumberField, Target};

use super::columns::{Column, Columns};
use super::keys::{Plan, Turning, base_and_span};
use crate::pose::{Transform, math};

/// How far apart one joint's stored values may be. With no step, they are exact.
#[derive(Clone, Copy, Default)]
pub(super) struct Steps {
    pub translation: f32,
    pub rotation: f32,
    /// As a share of the scale's size.
    pub scale: f32,
    /// Whether the rotation is stored as numbers, since keys are too coarse.
    pub is_precise: bool,
    /// What a blend skips. A constant that is very near it takes its value.
    pub neutral: Transform,
}

/// The clip at these steps. That of a curve is `curve_step` of its range, unless the curve is held.
pub(super) fn write(
    clip: &Columns,
    turnings: &[Turning],
    steps: &[Steps],
    curve_step: f32,
) -> Compact {
    let (mut layout, mut plans, mut precise) = (Layout::default(), Vec::new(), Vec::new());
    let mut numbers: Vec<&Column> = Vec::with_capacity(6 * steps.len() + clip.curves.len());
    for (joint, (own, steps)) in clip.joints.iter().zip(steps).enumerate() {
        let Steps { translation, rotation, scale, is_precise, neutral } = *steps;
        let shift = |at: usize| fit(&own.translation[at], translation, neutral.translation[at]);
        let size =
            |at: usize| fit(&own.scale[at], scale * own.scale[at].magnitude(), neutral.scale[at]);
        layout.vectors.push([from_fn(shift), from_fn(size)]);
        numbers.extend(own.translation.iter().chain(&own.scale));
        plans.push(if is_precise { Plan::IDENTITY } else { turnings[joint].plan(rotation) });
        if is_precise {
            let fields = own.rotation.each_ref().map(|column| fit(column, rotation, 0.0));
            layout.precise.push((joint as u16, fields));
            precise.extend(&own.rotation);
        }
    }
    for (curve, column) in clip.curves.iter().enumerate() {
        // A held curve may stand for a choice, such as an index.
        let is_exact = curve_step == 0.0 || clip.held.contains(Target::Curve(curve));
        let share = if column.moves() { curve_step } else { 1.0 };
        let step = if is_exact { 0.0 } else { share * column.range() };
        layout.curves.push(fit(column, step, column.low));
    }
    numbers.extend(precise.into_iter().chain(&clip.curves));
    plans.resize(plans.len().next_multiple_of(4), Plan::IDENTITY);
    layout.windows = lay_out_keys(&plans);

    let stride = layout.row_bytes().expect("every field was made to keep the rules");
    // The writers touch whole words, which may reach past the last row.
    let mut rows = Rows { bytes: vec![0; clip.frames * stride + 4], stride, end: 0 };
    rows.write_keys(clip, &plans, &mut layout.windows);
    layout.numbers().zip(numbers).for_each(|(&field, column)| rows.write_number(field, column));
    rows.bytes.truncate(clip.frames * stride);
    let compact = Compact::new(&layout, clip.frames, clip.rate, rows.bytes);
    let mut compact = compact.expect("the rows were made for this layout");
    compact.held = clip.held.clone();
    compact
}

/// The narrowest field that holds `column` to within half of `step`.
fn fit(column: &Column, step: f32, neutral: f32) -> NumberField {
    let (low, high, range) = (column.low, column.high, column.range());
    if (high - neutral).abs().max((low - neutral).abs()) <= step / 8.0 {
        return NumberField::constant(neutral);
    } else if range <= step && range.is_finite() {
        return NumberField::constant(low + range / 2.0);
    }
    let is_switch = low + range == high && column.values.iter().all(|&at| at == low || at == high);
    // Decoding rounds too, by more the farther the column is from zero.
    let room = step - 4.0 * f32::EPSILON * column.magnitude();
    let steps = if room > 0.0 { ((range / room) as u32).saturating_add(1) } else { u32::MAX };
    let width = if is_switch { 1 } else { steps.ilog2() as u8 + 1 };
    let field = NumberField { width, offset: low, step: range / ((1u64 << width) - 1) as f32 };
    if field.is_valid() { field } else { NumberField::FLOAT }
}

/// Orders each window's fields so that none reaches into a third byte, and leads come first. The
/// bases and spans are left for later.
fn lay_out_keys(plans: &[Plan]) -> Vec<[KeyField; 8]> {
    let (mut fields, mut end, mut last) = (Vec::<KeyField>::with_capacity(4 * plans.len()), 0, 0);
    for window in 0..Layout::window_count(plans.len()) {
        let width = |lane| {
            let (joint, component) = Layout::key_of(window, lane);
            plans[joint].widths[component]
        };
        // Constants come first, and then the widest.
        let rank = |lane: u8| u16::from_le_bytes([lane, width(lane).wrapping_neg()]).into();
        let mut waiting: Vec<u8> =
            math::sorted((0..8).map(rank)).iter().map(|&key| key as u8).collect();
        while !waiting.is_empty() {
            let is_ready = |&lane: &u8| {
                let (joint, other) = Layout::key_of(window, lane ^ 4);
                let follows = plans[joint].lead == Some(other) && waiting.contains(&(lane ^ 4));
                !follows && end % 8 + width(lane) <= 16
            };
            let Some(next) = waiting.iter().position(is_ready) else {
                // Any field fits from the start of a byte.
                fields[last].width += 8 - end % 8;
                end = 0;
                continue;
            };
            let lane = waiting.remove(next);
            if width(lane) > 0 {
                (last, end) = (fields.len(), end % 8 + width(lane));
            }
            fields.push(KeyField { lane, width: width(lane), base: 0, span: 0 });
        }
    }
    fields.as_chunks().0.to_vec()
}

/// Rows that are written one field at a time, in order.
struct Rows {
    bytes: Vec<u8>,
    stride: usize,
    /// The bits of each row that have been written.
    end: usize,
}

impl Rows {
    /// Writes every key, and gives each field its base and span.
    fn write_keys(&mut self, clip: &Columns, plans: &[Plan], windows: &mut [[KeyField; 8]]) {
        // For each of four joints that has a lead, the key that stands for 1 in each frame.
        let mut units: [Vec<f32>; 4] = Default::default();
        for (window, fields) in windows.iter_mut().enumerate() {
            if window % 2 == 0 {
                units.iter_mut().for_each(Vec::clear);
            }
            for field in fields {
                let (joint, component) = Layout::key_of(window, field.lane);
                let (plan, units) = (&plans[joint], &mut units[joint % 4]);
                let (base, span) = base_and_span(plan.ranges[component], field.width);
                (field.base, field.span) = (base as i16, span);
                let is_lead = plan.lead == Some(component);
                if field.width == 0 && !is_lead {
                    continue;
                }
                self.end += usize::from(field.width);
                let (column, place) =
                    (&clip.joints[joint].rotation[component], KeyField::word(self.end));
                for frame in 0..clip.frames {
                    let (value, unit) = (column.at(frame), *units.get(frame).unwrap_or(&plan.unit));
                    let row = &mut self.bytes[frame * self.stride..];
                    let key = write_key(*field, base, value * unit, place, row);
                    if is_lead {
                        units.push(key as f32 / value);
                    }
                }
            }
        }
    }

    fn write_number(&mut self, field: NumberField, column: &Column) {
        if field.width == 0 {
            return;
        }
        let start = field.start(self.end);
        self.end = start + usize::from(field.width);
        let (offset, density) = (f64::from(field.offset), 1.0 / f64::from(field.step));
        for (frame, &value) in column.values.iter().enumerate() {
            let bits = match field == NumberField::FLOAT {
                true => value.to_bits(),
                false => (((f64::from(value) - offset) * density + 0.5) as u32)
                    .min((1 << field.width) - 1),
            };
            let word = &mut self.bytes[frame * self.stride + start / 8..];
            for (byte, bits) in word.iter_mut().zip((bits << (start % 8)).to_le_bytes()) {
                *byte |= bits;
            }
        }
    }
}

/// Writes the field that comes nearest to `target`, given the bits before it, and gives its key.
#[inline]
fn write_key(
    field: KeyField,
    base: i32,
    target: f32,
    (byte, shift): (usize, usize),
    row: &mut [u8],
) -> i32 {
    if field.width == 0 {
        return base;
    }
    let word: &mut [u8; 2] = row[byte..].first_chunk_mut().expect("a word follows each byte");
    let earlier = u32::from(u16::from_le_bytes(*word) << shift);
    // The field is the top of a 16-bit fraction of its span.
    let (span, below, highest) = (u32::from(field.span), 16 - field.width, (1 << field.width) - 1);
    let (step, density) = (1 << below, 65_536.0 / f64::from(span));
    let mut above_base = f64::from(target) - f64::from(base) + 0.5;
    if span <= highest + 1 {
        // Every key can be reached, so aim at the middle of the nearest.
        above_base = f64::from(above_base as i32) + 0.5;
    }
    let fraction = above_base * density - f64::from(earlier) + f64::from(step) / 2.0;
    let mut value = (fraction as u32 >> below).min(highest);
    let key = |value: u32| base + (((value * step + earlier) * span) >> 16) as i32;
    if key(value) > KEY_ONE as i32 {
        value = value.saturating_sub(1);
    } else if key(value) < i16::MIN.into() {
        value = highest.min(value + 1);
    }
    *word = (u16::from_le_bytes(*word) | ((value * step) >> shift) as u16).to_le_bytes();
    key(value)
}
