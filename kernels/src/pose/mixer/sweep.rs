//! What the sweeps of a fused blend share: the working pose, and the loops over it.

use crate::pose::reader::Vector;
use crate::pose::summary::Part;
use crate::pose::view::load_planes;
use crate::rule::rotation::{self, Quat};
use crate::simd::{BLOCK, Lanes, rarely};

/// A part that some layer moves, with its place worked out once for all layers.
#[derive(Clone, Copy, Debug)]
pub(super) struct MovedPart {
    pub part: Part,
    pub offset: usize,
    /// How many of its 16 lanes are joints.
    pub lanes: usize,
}

/// A mixer's memory. `Mixer::new` sized both poses and the totals to whole blocks of `joints`, and
/// `Mixer::list_moved` took every part from among theirs.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'a> {
    pub joints: usize,
    pub moved: &'a [MovedPart],
    pub rest: *const f32,
    pub pose: *mut f32,
    pub totals: *mut f32,
}

/// Evaluates `$body` with `$reader` reading `$layer`.
macro_rules! with_reader {
    ($layer:expr, |$reader:ident| $body:expr) => {
        match $layer.reader() {
            $crate::pose::clip_layer::AnyReader::Compact($reader) => $body,
            $crate::pose::clip_layer::AnyReader::Poses($reader) => $body,
        }
    };
}

/// Evaluates `$body` for each `$vector` of rotations. The vectors of one group of eight joints go
/// together, so that a compact clip's group is looked up once.
macro_rules! each_rotation {
    ($sweep:expr, |$vector:ident| $body:block) => {{
        use $crate::pose::{compact::GROUP, view::PLANES, view::ROTATIONS};
        let (width, mut group, mut at) = (I::F32::WIDTH, 0, ROTATIONS);
        while group * GROUP < $sweep.joints {
            for lane in 0..GROUP.div_ceil(width) {
                let first = group * GROUP + lane * width;
                if lane > 0 && first >= $sweep.joints {
                    break;
                }
                let $vector = $crate::pose::reader::Vector {
                    first,
                    lane: first % BLOCK,
                    at: at + lane * width,
                };
                $body
            }
            group += width.div_ceil(GROUP);
            at += if group % 2 == 1 {
                GROUP
            } else {
                BLOCK * PLANES - GROUP * usize::from(width < BLOCK)
            };
        }
    }};
}

/// Evaluates `$body` for each `$vector` of each `$part` that moves.
macro_rules! each_part {
    ($sweep:expr, |$part:pat_param, $vector:ident| $body:block) => {
        for moved in $sweep.moved {
            let $part = moved.part;
            for lane in 0..BLOCK / I::F32::WIDTH {
                let lane = lane * I::F32::WIDTH;
                if lane > 0 && lane >= moved.lanes {
                    break;
                }
                let first = moved.part.first_joint() + lane;
                let $vector = $crate::pose::reader::Vector { first, lane, at: moved.offset + lane };
                $body
            }
        }
    };
}
pub(super) use {each_part, each_rotation, with_reader};

/// Each `unsafe fn` needs a `vector` from `each_rotation`, with `N` at 4, or from `each_part`, with
/// `N` at 3.
impl Sweep<'_> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub unsafe fn load<L: Lanes<Float = f32>, const N: usize>(self, vector: Vector) -> [L; N] {
        // SAFETY: both loops give only vectors that start at a joint, and the pose is whole blocks.
        unsafe { load_planes(self.pose.add(vector.at)) }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub unsafe fn load_rest<L: Lanes<Float = f32>, const N: usize>(self, vector: Vector) -> [L; N] {
        // SAFETY: both loops give only vectors that start at a joint, and the pose is whole blocks.
        unsafe { load_planes(self.rest.add(vector.at)) }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub unsafe fn store<L: Lanes<Float = f32>, const N: usize>(
        self,
        vector: Vector,
        planes: [L; N],
    ) {
        for plane in 0..N {
            // SAFETY: `load` reads the same floats, and `Mixer::blend` borrows them exclusively.
            unsafe { planes[plane].store(self.pose.add(vector.at + plane * BLOCK)) };
        }
    }

    /// Stores `sum` at unit length, or the rest rotation where it has no length or the joint is
    /// `unfed`, which means that no layer has weight there.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub unsafe fn store_mean<L: Lanes<Float = f32>>(
        self,
        vector: Vector,
        sum: Quat<L>,
        unfed: L::Mask,
    ) {
        let (mut mean, empty) = rotation::normalised(sum);
        // SAFETY: `each_rotation` gives only vectors within the poses that `Mixer::new` sized.
        unsafe {
            if rarely(L::any(empty | unfed)) {
                mean = rotation::select(empty | unfed, self.load_rest(vector), mean);
            }
            self.store(vector, mean);
        }
    }
}
