//! An ordinary clip's storage: whole poses end to end, and their summary.

use alloc::{vec, vec::Vec};

use super::held::Held;
use super::mask::Mask;
use super::summary::{self, MOVING, Part, WILD_TURN};
use crate::error::{Error, check_length};
use crate::pose::layer::{Keys, Owner, Source};
use crate::pose::transpose::from_structs;
use crate::pose::view::{PLANES, ROTATIONS, SCALES, View, ViewMut, float_count, push_identity};
use crate::simd::{BLOCK, prefetch_all};
use crate::{Aligned, Cpu};

/// Evenly spaced poses.
#[derive(Clone, Debug)]
pub struct Frames {
    joints: usize,
    count: usize,
    pub rate: f64,
    /// A blend panics unless it has a weight for each joint.
    pub mask: Mask,
    /// The tracks that are not interpolated.
    pub held: Held,
    floats: Aligned<f32>,
    /// One for each part.
    pub(crate) signatures: Vec<u64>,
    /// The turn from each frame to the next. Without one, rotations are always normalised.
    turns: Vec<f32>,
}

impl Frames {
    pub fn new(joints: usize, rate: f64) -> Self {
        let signatures = vec![MOVING; Part::count(joints)];
        let (mask, floats) = (Mask::new(vec![1.0; joints].into()), Aligned::new(64));
        let (held, turns) = Default::default();
        Self { joints, count: 0, rate, mask, held, floats, signatures, turns }
    }

    #[inline]
    pub fn source<'a>(&'a self, owner: &'a Owner) -> Source<'a> {
        Source(Keys::Frames(self, owner))
    }

    #[inline]
    pub fn joints(&self) -> usize {
        self.joints
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    /// Appends a frame, whose padding is the identity.
    pub fn push(&mut self, cpu: Cpu, transforms: &[[f32; PLANES]]) -> Result<(), Error> {
        check_length("transforms", self.joints, transforms.len())?;
        let start = self.floats.len();
        push_identity(&mut self.floats, self.joints);
        self.count += 1;
        from_structs(cpu, transforms, ViewMut::new(&mut self.floats[start..], self.joints)?)?;
        self.add_to_summary(self.count - 1);
        Ok(())
    }

    /// One frame. Panics if it does not exist.
    #[inline]
    pub fn frame(&self, frame: usize) -> View<'_> {
        View::new(self.floats_of(frame), self.joints).expect("it is whole blocks")
    }

    #[inline(always)]
    pub(super) fn floats_of(&self, frame: usize) -> &[f32] {
        assert!(frame < self.count);
        let size = float_count(self.joints);
        &self.floats[frame * size..][..size]
    }

    /// Changes each frame in place, and then finds again what holds still.
    pub fn edit(&mut self, mut edit: impl FnMut(usize, ViewMut)) {
        // If `edit` panics, the old summary must not outlive the frames that it was made from.
        self.signatures.fill(MOVING);
        self.turns.clear();
        let size = float_count(self.joints);
        for frame in 0..self.count {
            let floats = &mut self.floats[frame * size..][..size];
            edit(frame, ViewMut::new(floats, self.joints).expect("it is whole blocks"));
        }
        (0..self.count).for_each(|frame| self.add_to_summary(frame));
    }

    fn add_to_summary(&mut self, frame: usize) {
        let size = float_count(self.joints);
        let (first, this) = (&self.floats[..size], &self.floats[frame * size..][..size]);
        if frame == 0 {
            self.signatures.clear();
            return self.signatures.extend(summary::signatures(first, self.joints));
        }
        for (part, signature) in self.signatures.iter_mut().enumerate() {
            let planes = Part(part).offset()..Part(part).offset() + Part::FLOATS;
            if *signature != MOVING && first[planes.clone()] != this[planes] {
                *signature = MOVING;
            }
        }
        if self.turns.len() + 1 == frame {
            self.turns.push(turn(&self.floats[(frame - 1) * size..][..size], this));
        }
    }

    /// Makes room for exactly `frames` more, and says whether there was memory for them.
    pub fn try_reserve(&mut self, frames: usize) -> bool {
        let floats = frames.checked_mul(float_count(self.joints));
        floats.is_some_and(|floats| self.floats.try_reserve_exact(floats).is_ok())
            && self.turns.try_reserve_exact(frames).is_ok()
    }

    pub fn shrink_to_fit(&mut self) {
        self.floats.shrink_to_fit();
        self.turns.shrink_to_fit();
    }

    /// Bytes on the heap, with spare capacity.
    pub fn heap_bytes(&self) -> usize {
        size_of::<f32>() * (self.floats.capacity() + self.turns.capacity())
            + size_of_val(self.mask.weights())
            + self.held.heap_bytes()
            + size_of::<u64>() * self.signatures.capacity()
    }

    /// Prefetches what changes in `frame`, and in the next if that has a share.
    #[inline(always)]
    pub(crate) fn prefetch(&self, frame: usize, share: f32) {
        for frame in frame..=frame + usize::from(share > 0.0) {
            let blocks = self.floats_of(frame).as_chunks::<{ BLOCK * PLANES }>().0;
            for (floats, signatures) in blocks.iter().zip(self.signatures.as_chunks().0) {
                let [translations, scales] = signatures.map(|signature| signature == MOVING);
                if translations {
                    prefetch_all(&floats[..ROTATIONS]);
                }
                prefetch_all(&floats[ROTATIONS..SCALES]);
                if scales {
                    prefetch_all(&floats[SCALES..]);
                }
            }
        }
    }

    /// Whether rotations at `share` of the way from `frame` to the next can be averaged with other
    /// layers' before they are normalised.
    ///
    /// Such a rotation is short by `share·(1 − share)·turn`, which lowers its layer's weight by as
    /// much. The limit keeps the average within 0.12° of the exact one.
    #[inline(always)]
    pub(super) fn is_nearly_unit(&self, frame: usize, share: f32) -> bool {
        let turn = self.turns.get(frame).copied().unwrap_or(WILD_TURN);
        share > 0.0 && turn < WILD_TURN && share * (1.0 - share) * turn <= 0.002
    }
}

/// The largest `1 − q₀·q₁` between two poses. It is `WILD_TURN` if a rotation changes its sign or is
/// not of unit length, since a plain mix of the two is then wrong at any share.
fn turn(from: &[f32], to: &[f32]) -> f32 {
    let mut least = [1.0; BLOCK];
    for (from, to) in from.chunks(BLOCK * PLANES).zip(to.chunks(BLOCK * PLANES)) {
        let [from, to] = [from, to].map(|block| &block[ROTATIONS..][..4 * BLOCK]);
        for (lane, least) in least.iter_mut().enumerate() {
            let dot = |a: &[f32], b: &[f32]| {
                (0..4).map(|plane| a[plane * BLOCK + lane] * b[plane * BLOCK + lane]).sum::<f32>()
            };
            let is_unit = |q| (dot(q, q) - 1.0).abs() < 1e-4;
            *least = if is_unit(from) & is_unit(to) { dot(from, to).min(*least) } else { -1.0 };
        }
    }
    let least = least.into_iter().fold(1.0, f32::min);
    if least > 0.0 { 1.0 - least } else { WILD_TURN }
}
