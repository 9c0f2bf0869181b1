//! The planned tier.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::slice;

use blendlane::{Kind, Plan, Scratch};

use crate::args::{Args, Name, check_length, entry};
use crate::by_kind::{ByKind, Tier, by_kind, by_same_kind, new_by_kind};
use crate::inputs::{BlendlaneKind, BlendlaneMode, BlendlaneWeighting};
use crate::library::BlendlaneBackend;
use crate::status::{BlendlaneStatus, Outcome};

/// Blends inputs whose wiring is fixed, in one pass, with the same bits as an accumulator.
#[derive(Debug)]
pub struct BlendlanePlan(ByKind<Self>);

impl Tier for BlendlanePlan {
    type Of<K: Kind> = Plan<K>;
}

/// One thread's working memory for `blendlane_plan_run_shared`. It keeps nothing between frames.
#[derive(Debug)]
pub struct BlendlaneScratch(ByKind<Self>);

impl Tier for BlendlaneScratch {
    type Of<K: Kind> = Scratch<K>;
}

/// The wiring of one batch of a plan.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneBatch {
    /// The mode of all its inputs.
    pub mode: BlendlaneMode,
    /// The channel that each input feeds.
    pub channels: *const u16,
    /// The number of inputs.
    pub input_count: usize,
}

/// One frame's values for one batch of a plan.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneBatchValues {
    /// A value for each input.
    pub values: *const c_void,
    /// The number of inputs.
    pub input_count: usize,
}

/// Values that `Args` has borrowed as `V`s. The caller's own list then serves, with no copy.
#[repr(transparent)]
struct Checked<V>(BlendlaneBatchValues, PhantomData<V>);

impl<V> Checked<V> {
    fn read<'call>(
        args: &mut Args<'call>,
        batches: *const BlendlaneBatchValues,
        count: usize,
    ) -> Outcome<&'call [Self]> {
        let batches = args.read("batches", batches.cast::<Self>(), count)?;
        for (index, Self(batch, _)) in batches.iter().enumerate() {
            let name = Name::Element("batches", index, ".values");
            args.read(name, batch.values.cast::<V>(), batch.input_count)?;
        }
        Ok(batches)
    }
}

impl<V> AsRef<[V]> for Checked<V> {
    fn as_ref(&self) -> &[V] {
        if self.0.input_count == 0 {
            return &[];
        }
        // SAFETY: only `read` gives out a `Checked`, while `Args` borrows this very slice.
        unsafe { slice::from_raw_parts(self.0.values.cast(), self.0.input_count) }
    }
}

/// Makes a plan for these batches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_plan_create(
    kind: BlendlaneKind,
    channel_count: usize,
    batches: *const BlendlaneBatch,
    batch_count: usize,
    out: *mut *mut BlendlanePlan,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        let mut wiring = Vec::new();
        for (index, batch) in args.read("batches", batches, batch_count)?.iter().enumerate() {
            let field = |field| Name::Element("batches", index, field);
            let channels = args.read(field(".channels"), batch.channels, batch.input_count)?;
            wiring.push((batch.mode.get(field(".mode"))?, channels));
        }
        Ok(BlendlanePlan(new_by_kind!(kind, Plan::new(channel_count, &wiring)?)))
    }))
}

/// Makes a faster plan for the same wiring: its input `i` is the old plan's input `order[i]`.
/// It gives the same bits, and keeps the threshold, the back end and the meaning of weights per
/// batch. The order may differ between releases.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_plan_create_reordered(
    plan: *const BlendlanePlan,
    order: *mut u32,
    input_count: usize,
    out: *mut *mut BlendlanePlan,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        let order = args.write("order", order, input_count)?;
        by_kind!(&args.get("plan", plan)?.0, |plan, wrap| {
            check_length("order", plan.input_count(), input_count)?;
            let (reordered, its_order) = plan.reordered();
            order.copy_from_slice(&its_order);
            Ok(BlendlanePlan(wrap(reordered)))
        })
    }))
}

/// As `blendlane_plan_create_reordered`, with the channels renumbered too, which is the fastest.
/// The new plan's channel `c` is the old plan's channel `channels[c]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_plan_create_packed(
    plan: *const BlendlanePlan,
    inputs: *mut u32,
    input_count: usize,
    channels: *mut u16,
    channel_count: usize,
    out: *mut *mut BlendlanePlan,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        let inputs = args.write("inputs", inputs, input_count)?;
        let channels = args.write("channels", channels, channel_count)?;
        by_kind!(&args.get("plan", plan)?.0, |plan, wrap| {
            check_length("inputs", plan.input_count(), input_count)?;
            check_length("channels", plan.channel_count(), channel_count)?;
            let (packed, order) = plan.packed();
            inputs.copy_from_slice(order.inputs());
            channels.copy_from_slice(order.channels());
            Ok(BlendlanePlan(wrap(packed)))
        })
    }))
}

/// Frees a plan.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_plan_destroy(plan: *mut BlendlanePlan) {
    entry!(|args| args.destroy(plan));
}

/// Sets the total weight below which the initial value fills in: positive, finite and normal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_plan_set_threshold(
    plan: *mut BlendlanePlan,
    threshold: f32,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("plan", plan)?.0, |plan| {
        Ok(plan.set_threshold(threshold)?)
    }))
}

/// Chooses the back end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_plan_set_backend(
    plan: *mut BlendlanePlan,
    backend: BlendlaneBackend,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("plan", plan)?.0, |plan| {
        Ok(plan.set_backend(backend.get()?)?)
    }))
}

/// Blends one frame. `values`, and weights per input, hold the batches end to end. `out` may be
/// `initial`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_plan_run(
    plan: *mut BlendlanePlan,
    values: *const c_void,
    input_count: usize,
    weighting: BlendlaneWeighting,
    weights: *const f32,
    weight_count: usize,
    initial: *const c_void,
    out: *mut c_void,
    channel_count: usize,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("plan", plan)?.0, |plan| {
        let (initial, out) = args.initial_and_out(initial.cast(), out.cast(), channel_count)?;
        let values = args.read("values", values.cast(), input_count)?;
        let weights = weighting.read(args, weights, weight_count)?;
        match initial {
            Some(initial) => Ok(plan.run(values, weights, initial, out)?),
            None => Ok(plan.run_in_place(values, weights, out)?),
        }
    }))
}

/// As `blendlane_plan_run`, with each batch's values in an array of their own. A reordered or
/// packed plan refuses it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_plan_run_batches(
    plan: *mut BlendlanePlan,
    batches: *const BlendlaneBatchValues,
    batch_count: usize,
    weighting: BlendlaneWeighting,
    weights: *const f32,
    weight_count: usize,
    initial: *const c_void,
    out: *mut c_void,
    channel_count: usize,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("plan", plan)?.0, |plan| {
        let (initial, out) = args.initial_and_out(initial.cast(), out.cast(), channel_count)?;
        let batches = Checked::read(args, batches, batch_count)?;
        let weights = weighting.read(args, weights, weight_count)?;
        match initial {
            Some(initial) => Ok(plan.run_batches(batches, weights, initial, out)?),
            None => Ok(plan.run_batches_in_place(batches, weights, out)?),
        }
    }))
}

/// Makes working memory that is large enough for `plan`. It also serves other plans of that kind,
/// and may allocate the first time that it runs each of those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_scratch_create(
    plan: *const BlendlanePlan,
    out: *mut *mut BlendlaneScratch,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        Ok(BlendlaneScratch(by_kind!(&args.get("plan", plan)?.0, |plan, wrap| wrap(
            plan.scratch()
        ))))
    }))
}

/// Frees working memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_scratch_destroy(scratch: *mut BlendlaneScratch) {
    entry!(|args| args.destroy(scratch));
}

/// As `blendlane_plan_run`, with the caller's working memory. Threads can then share one plan.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_plan_run_shared(
    plan: *const BlendlanePlan,
    scratch: *mut BlendlaneScratch,
    values: *const c_void,
    input_count: usize,
    weighting: BlendlaneWeighting,
    weights: *const f32,
    weight_count: usize,
    initial: *const c_void,
    out: *mut c_void,
    channel_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let plan = &args.get_before_outputs("plan", plan)?.0;
        by_same_kind!((plan, &mut args.get_mut("scratch", scratch)?.0), |plan, scratch| {
            let (initial, out) = args.initial_and_out(initial.cast(), out.cast(), channel_count)?;
            let values = args.read("values", values.cast(), input_count)?;
            let weights = weighting.read(args, weights, weight_count)?;
            match initial {
                Some(initial) => Ok(plan.run_shared(scratch, values, weights, initial, out)?),
                None => Ok(plan.run_shared_in_place(scratch, values, weights, out)?),
            }
        })
    })
}
