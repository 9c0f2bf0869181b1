//! A frame's values and weights, once their lengths have been checked.

use super::wiring::{BatchRange, Counts};
use crate::channel::batch::Weights;
use crate::error::{Error, check_length};
use crate::simd::prefetch;

/// A frame's values.
#[derive(Clone, Copy)]
#[allow(missing_debug_implementations)]
pub enum Values<'a, V> {
    /// All of them, in the plan's order.
    Flat(&'a [V]),
    /// How many batches there are, and each one's values.
    Batches(usize, &'a dyn Fn(usize) -> &'a [V]),
}

/// A pointer to a batch's values, moved back by the inputs before that batch. Adding an input's
/// place in the plan gives its value, just as in a flat column.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin<V>(pub *const V);

// SAFETY: only `Columns` reads through an origin, and only one that its own constructor has just
// taken from a slice that is still borrowed.
unsafe impl<V> Send for Origin<V> {}
// SAFETY: nothing reads through an origin without exclusive access to the scratch that holds it.
unsafe impl<V> Sync for Origin<V> {}

/// A value for each input of `counts`, and weights that fit it.
#[derive(Clone, Copy)]
pub(super) struct Columns<'a, V> {
    counts: Counts,
    /// The flat values, unless there are `origins`.
    values: *const V,
    origins: Option<&'a [Origin<V>]>,
    /// One for each input if `per_input`. Otherwise that of a batch is at `batch & batch_mask`.
    weights: &'a [f32],
    per_input: bool,
    batch_mask: u32,
}

impl<'a, V> Columns<'a, V> {
    /// `batches` are the plan's, or `None` if it has reordered them. `origins` has room for each.
    #[inline(always)]
    pub fn new<'v: 'a>(
        counts: Counts,
        batches: Option<&[BatchRange]>,
        values: Values<'v, V>,
        weights: &'a Weights<'a>,
        origins: &'a mut [Origin<V>],
    ) -> Result<Self, Error> {
        weights.check(counts.batches, counts.inputs)?;
        let (values, origins) = match values {
            Values::Flat(values) => {
                check_length("values", counts.inputs, values.len())?;
                (values.as_ptr(), None)
            }
            Values::Batches(count, values_of) => {
                let batches = batches.ok_or(Error::Reordered)?;
                check_length("batches", counts.batches, count)?;
                for (batch, origin) in origins[..count].iter_mut().enumerate() {
                    let (values, inputs) = (values_of(batch), batches[batch].inputs());
                    let (expected, actual) = (inputs.len(), values.len());
                    if expected != actual {
                        return Err(Error::BatchLength { batch, expected, actual });
                    }
                    *origin = Origin(values.as_ptr().wrapping_sub(inputs.start));
                }
                // Prefetches use this for every batch, which is right if they lie end to end.
                (origins.first().map_or(core::ptr::null(), |first| first.0), Some(&*origins))
            }
        };
        let (weights, per_input, batch_mask) = match weights {
            Weights::Uniform(weight) => (core::slice::from_ref(weight), false, 0),
            Weights::PerBatch(weights) => (*weights, false, u32::MAX),
            Weights::PerInput(weights) => (*weights, true, 0),
        };
        Ok(Self { counts, values, origins, weights, per_input, batch_mask })
    }

    /// The same values, with a weight for each input.
    #[inline(always)]
    pub fn with_weights(self, weights: &'a [f32]) -> Self {
        assert!(weights.len() == self.counts.inputs);
        Self { weights, per_input: true, ..self }
    }

    /// Whether there is a weight for each input, if the values are flat.
    #[inline(always)]
    pub fn flat_form(&self) -> Option<bool> {
        self.origins.is_none().then_some(self.per_input)
    }

    /// The same columns, with their form known to the compiler. That saves two branches in every row.
    #[inline(always)]
    pub fn known_to_be_flat(self, per_input: bool) -> Self {
        assert!(self.flat_form() == Some(per_input));
        Self { origins: None, per_input, ..self }
    }

    /// Whether neighbouring batches can be read as one.
    pub fn can_join_batches(&self) -> bool {
        self.origins.is_none() && (self.per_input || self.batch_mask == 0)
    }

    /// The weights of `range`.
    pub fn weights_of(&self, range: BatchRange) -> Weights<'a> {
        if self.per_input {
            Weights::PerInput(&self.weights[range.inputs()])
        } else {
            Weights::Uniform(self.weights[(range.batch & self.batch_mask) as usize])
        }
    }

    #[inline(always)]
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The origin of `batch`. An input's value lies that many further on, if the values are flat or
    /// the batch holds the input.
    ///
    /// # Safety
    /// `batch` is below `counts().batches`.
    #[inline(always)]
    pub unsafe fn origin(&self, batch: u32) -> *const V {
        match self.origins {
            // SAFETY: `new` filled an origin for each batch.
            Some(origins) => unsafe { origins.get_unchecked(batch as usize).0 },
            None => self.values,
        }
    }

    /// The weights of a row of `batch`.
    ///
    /// # Safety
    /// `batch` is below `counts().batches`.
    #[inline(always)]
    pub unsafe fn weights(&self, batch: u32) -> RowWeights {
        if self.per_input {
            return RowWeights::Column(self.weights.as_ptr());
        }
        // SAFETY: `new` found a weight for each batch, or made the mask zero for a single weight.
        let weight = unsafe { self.weights.get_unchecked((batch & self.batch_mask) as usize) };
        RowWeights::Shared(*weight)
    }

    /// Prefetches the value and weight of the input `offset` after `first`, which need not exist.
    #[inline(always)]
    pub fn prefetch(&self, first: usize, offset: usize) {
        prefetch(self.values.wrapping_add(offset).wrapping_add(first));
        if self.per_input {
            prefetch(self.weights.as_ptr().wrapping_add(offset).wrapping_add(first));
        }
    }
}

/// The weights of one row.
#[derive(Clone, Copy)]
pub(super) enum RowWeights {
    /// The start of the column that has one for each input of the plan.
    Column(*const f32),
    Shared(f32),
}
