//! Takes into a pack, one at a time.

use blendlane::pack::Pack;

use super::{ClipRequest, ClipSet, Hints};
use crate::error::{At, Result};
use crate::take::Take;
use crate::warning::Warning;

/// Makes the pack that a [`ClipSet`] would, but holds only one uncompressed clip at
/// a time, and measures each one's error. A file need stay open only while its takes are pushed.
#[derive(Debug)]
pub struct Packer {
    /// It keeps no clips.
    set: ClipSet,
    pack: Pack,
}

impl Packer {
    /// A pack with no clips yet. The first of `takes` that has a hierarchy gives it the skeleton and
    /// skins of its file. A model with no animation has its rest pose as a take.
    ///
    /// # Errors
    /// There is no take, a skin is damaged, or a hint names a joint that does not exist.
    pub fn new(takes: &[Take<'_>], hints: &Hints) -> Result<Self> {
        let set = ClipSet::empty(&takes.iter().collect::<Vec<_>>(), hints)?;
        Ok(Self { pack: set.figure.empty_pack()?, set })
    }

    /// Adds a clip, and gives its error: the farthest that any joint, played with its root motion,
    /// is from where the take's keys put it in model space. That counts resampling, a loop's seam
    /// and compression.
    ///
    /// # Errors
    /// Those of [`ClipSet::new`].
    pub fn push(&mut self, request: &ClipRequest<'_>) -> Result<f32> {
        let (clip, source) = self.set.import(request)?;
        let compact = source.figure.compact(&clip).at(request)?;
        let error = source.distance(&compact).at(request)?;
        self.pack.push(compact).at(request).map(|()| error)
    }

    /// What was found, assumed or left out so far.
    pub fn warnings(&self) -> &[Warning] {
        self.set.warnings()
    }

    /// The pack.
    pub fn finish(self) -> Pack {
        self.pack
    }
}
