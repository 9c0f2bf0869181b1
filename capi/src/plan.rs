//! The planned tier.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::slice;

use blendlane::{Kind, Mode};

use crate::args::{Label, List, check_length};
use crate::by_kind::{ByKind, Tier};
use crate::enums::{Backend, Enum, Weighting};
use crate::export::{Values, ValuesMut};
use crate::status::Outcome;

pub struct Plan(ByKind<Self>);

impl Tier for Plan {
    type Of<K: Kind> = blendlane::Plan<K>;
}

pub struct Scratch(ByKind<Self>);

impl Tier for Scratch {
    type Of<K: Kind> = blendlane::Scratch<K>;
}

#[repr(C)]
pub struct Batch {
    pub mode: Enum<Mode>,
    pub channels: *const u16,
    pub input_count: usize,
}

#[repr(C)]
pub struct BatchValues {
    pub values: *const c_void,
    pub input_count: usize,
}

/// Values that `Args` has borrowed as `V`s. The caller's own list then serves, with no copy.
#[repr(transparent)]
struct Typed<V>(BatchValues, PhantomData<V>);

impl<V> Typed<V> {
    fn read(batches: List<'_, BatchValues>) -> Outcome<&[Self]> {
        for (index, batch) in batches.items.iter().enumerate() {
            let name = Label::Element("batches", index, ".values");
            batches.args.read(name, batch.values.cast::<V>(), batch.input_count)?;
        }
        batches.args.read("batches", batches.items.as_ptr().cast(), batches.items.len())
    }
}

impl<V> AsRef<[V]> for Typed<V> {
    fn as_ref(&self) -> &[V] {
        if self.0.input_count == 0 {
            return &[];
        }
        // SAFETY: only `read` gives out a `Typed`, while `Args` borrows this very slice.
        unsafe { slice::from_raw_parts(self.0.values.cast(), self.0.input_count) }
    }
}

exports!(
    fn plan_create(
        kind: u32,
        channel_count: usize,
        batches @ batch_count: List<Batch>,
    ) -> Box<Plan> {
        let wiring = batches.map(|batch| {
            Ok((
                batch.mode.get("mode")?,
                batches.args.read("channels", batch.channels, batch.input_count)?,
            ))
        })?;
        Ok(Plan(new_by_kind!(kind, blendlane::Plan::new(channel_count, &wiring)?)).into())
    }

    fn plan_create_reordered(plan: &Plan, order @ input_count: &mut [u32]) -> Box<Plan> {
        by_kind!(&plan.0, |typed, wrap| {
            check_length("order", typed.input_count(), input_count)?;
            let (reordered, its_order) = typed.reordered();
            order.copy_from_slice(&its_order);
            Ok(Plan(wrap(reordered)).into())
        })
    }

    fn plan_create_packed(
        plan: &Plan,
        inputs @ input_count: &mut [u32],
        channels @ channel_count: &mut [u16],
    ) -> Box<Plan> {
        by_kind!(&plan.0, |typed, wrap| {
            check_length("inputs", typed.input_count(), input_count)?;
            check_length("channels", typed.channel_count(), channel_count)?;
            let (packed, order) = typed.packed();
            inputs.copy_from_slice(order.inputs());
            channels.copy_from_slice(order.channels());
            Ok(Plan(wrap(packed)).into())
        })
    }

    fn plan_set_threshold(plan: &mut Plan, threshold: f32) {
        by_kind!(&mut plan.0, |typed| Ok(typed.set_threshold(threshold)?))
    }

    fn plan_set_backend(plan: &mut Plan, backend: Backend) {
        by_kind!(&mut plan.0, |typed| Ok(typed.set_backend(backend.get())?))
    }

    fn plan_run(
        plan: &mut Plan,
        values @ input_count: Values,
        weighting: Weighting,
        weights @ weight_count: &[f32],
        initial @ &channel_count: Values,
        out @ channel_count: ValuesMut,
    ) {
        by_kind!(&mut plan.0, |typed| {
            let (out, values, weights) = (out.get()?, values.get()?, weighting.of(weights)?);
            match initial.unless_in(out)? {
                Some(initial) => Ok(typed.run(values, weights, initial, out)?),
                None => Ok(typed.run_in_place(values, weights, out)?),
            }
        })
    }

    fn plan_run_batches(
        plan: &mut Plan,
        batches @ batch_count: List<BatchValues>,
        weighting: Weighting,
        weights @ weight_count: &[f32],
        initial @ &channel_count: Values,
        out @ channel_count: ValuesMut,
    ) {
        by_kind!(&mut plan.0, |typed| {
            let (out, batches, weights) =
                (out.get()?, Typed::read(batches)?, weighting.of(weights)?);
            match initial.unless_in(out)? {
                Some(initial) => Ok(typed.run_batches(batches, weights, initial, out)?),
                None => Ok(typed.run_batches_in_place(batches, weights, out)?),
            }
        })
    }

    fn scratch_create(plan: &Plan) -> Box<Scratch> {
        Ok(Scratch(by_kind!(&plan.0, |typed, wrap| wrap(typed.scratch()))).into())
    }

    fn plan_run_shared(
        plan: &Plan,
        scratch: &mut Scratch,
        values @ input_count: Values,
        weighting: Weighting,
        weights @ weight_count: &[f32],
        initial @ &channel_count: Values,
        out @ channel_count: ValuesMut,
    ) {
        by_same_kind!((&plan.0, &mut scratch.0), |plan, scratch| {
            let (out, values, weights) = (out.get()?, values.get()?, weighting.of(weights)?);
            match initial.unless_in(out)? {
                Some(initial) => Ok(plan.run_shared(scratch, values, weights, initial, out)?),
                None => Ok(plan.run_shared_in_place(scratch, values, weights, out)?),
            }
        })
    }
);
