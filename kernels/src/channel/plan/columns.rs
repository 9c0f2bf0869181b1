//! A frame's values and weights, once their lengths have been checked.

use super::wiring::{BatchRange, Counts};
use crate::channel::batch::Weights;
use crate::error::{Fault, check_length};
use crate::simd::prefetch;

/// A frame's values.
#[derive(Clone, Copy)]
pub enum Values<'a, V> {
    /// All of them, in the plan's order.
    Flat(&'a [V]),
    /// How many batches there are, and each one's values.
    Batches(usize, &'a dyn Fn(usize) -> &'a [V]),
}

impl<V> core::fmt::Debug for Values<'_, V> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str("Values")
    }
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

#[derive(Clone, Copy)]
enum ValueSource<'a, V> {
    Flat(&'a [V]),
    PerBatch(&'a [Origin<V>]),
}

/// A value for each input of `counts`, and weights that fit it.
#[derive(Clone, Copy)]
pub(super) struct Columns<'a, V> {
    counts: Counts,
    values: ValueSource<'a, V>,
    weights: Weights<'a>,
}

impl<'a, V> Columns<'a, V> {
    /// `batches` are the plan's, or `None` if it has reordered them. `origins` has room for each.
    #[inline(always)]
    pub fn new<'v: 'a>(
        counts: Counts,
        batches: Option<&[BatchRange]>,
        values: Values<'v, V>,
        weights: &Weights<'a>,
        origins: &'a mut [Origin<V>],
    ) -> Result<Self, Fault> {
        weights.check(counts.batches, counts.inputs)?;
        let values = match values {
            Values::Flat(values) => {
                check_length("values", counts.inputs, values.len())?;
                ValueSource::Flat(values)
            }
            Values::Batches(count, values_of) => {
                let batches = batches.ok_or(Fault::Reordered)?;
                check_length("batches", counts.batches, count)?;
                for (batch, origin) in origins[..count].iter_mut().enumerate() {
                    let (values, inputs) = (values_of(batch), batches[batch].inputs());
                    let (expected, actual) = (inputs.len(), values.len());
                    if expected != actual {
                        return Err(Fault::BatchLength { batch, expected, actual });
                    }
                    *origin = Origin(values.as_ptr().wrapping_sub(inputs.start));
                }
                ValueSource::PerBatch(origins)
            }
        };
        Ok(Self { counts, values, weights: *weights })
    }

    /// The same values, with a weight for each input.
    #[inline(always)]
    pub fn with_weights(self, weights: &'a [f32]) -> Self {
        assert!(weights.len() == self.counts.inputs);
        Self { weights: Weights::PerInput(weights), ..self }
    }

    #[inline(always)]
    pub fn counts(&self) -> Counts {
        self.counts
    }

    #[inline(always)]
    pub fn is_flat(&self) -> bool {
        matches!(self.values, ValueSource::Flat(_))
    }

    #[inline(always)]
    pub fn weights(&self) -> Weights<'a> {
        self.weights
    }

    /// Where the value of `input` lies. It is readable if the values are flat or `batch` holds it.
    ///
    /// # Safety
    /// `batch` is below `counts().batches`.
    #[inline(always)]
    pub unsafe fn value_at(&self, batch: u32, input: usize) -> *const V {
        let origin = match self.values {
            ValueSource::Flat(values) => values.as_ptr(),
            // SAFETY: `new` filled an origin for each batch.
            ValueSource::PerBatch(origins) => unsafe { origins.get_unchecked(batch as usize).0 },
        };
        origin.wrapping_add(input)
    }

    /// A pointer to the weights from `input`, or else the one weight of `batch`.
    ///
    /// # Safety
    /// `batch` is below `counts().batches`.
    #[inline(always)]
    pub unsafe fn weights_at(&self, batch: u32, input: usize) -> RowWeights {
        match self.weights {
            Weights::PerInput(weights) => RowWeights::From(weights.as_ptr().wrapping_add(input)),
            // SAFETY: `new` found a weight for each batch.
            Weights::PerBatch(weights) => {
                RowWeights::Shared(unsafe { *weights.get_unchecked(batch as usize) })
            }
            Weights::Uniform(weight) => RowWeights::Shared(weight),
        }
    }

    /// Prefetches the value and weight of an input, which need not exist.
    ///
    /// # Safety
    /// `batch` is below `counts().batches`.
    #[inline(always)]
    pub unsafe fn prefetch(&self, batch: u32, input: usize) {
        // SAFETY: `value_at` needs only that the batch exists.
        prefetch(unsafe { self.value_at(batch, input) });
        if let Weights::PerInput(weights) = self.weights {
            prefetch(weights.as_ptr().wrapping_add(input));
        }
    }
}

/// The weights of one row.
#[derive(Clone, Copy)]
pub(super) enum RowWeights {
    From(*const f32),
    Shared(f32),
}
