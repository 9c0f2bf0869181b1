//! A compact clip's storage: its rows, and its `Layout` turned into the tables that decode them.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::array::from_fn;

use super::held::Held;
use super::layout::{Flaw, KEY_ONE, Layout, NumberField};
use super::mask::Mask;
use super::summary::{IDENTITY, MOVING, Part};
use super::tables::{GROUP, Group, Track};
use crate::pose::layer::{Keys, Owner, Source};
use crate::pose::view::{ROTATIONS, offset};
use crate::rule::{Weight, rotation};
use crate::simd::{BLOCK, Scalar, WINDOW, prefetch};

/// `q` or `−q`, whichever a blend would take beside `guide`.
#[inline]
pub fn on_the_side_of(guide: [f32; 4], q: [f32; 4]) -> [f32; 4] {
    rotation::average([0.0; 4], 1.0, q, Weight::unmasked(1.0), Some(guide))
}

/// The three planes of a part.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Constants(pub [f32; Part::FLOATS]);

/// Evenly spaced poses and curves, as rows of bit fields. `new` alone fills the tables, and the
/// decoder relies on every window lying within `rows` for every frame.
#[derive(Clone, Debug)]
pub struct Compact {
    joints: usize,
    frames: usize,
    pub rate: f64,
    /// A blend panics unless it has a weight for each joint.
    pub mask: Mask,
    /// The tracks that are not interpolated.
    pub held: Held,
    /// A window of zeros follows the last row, so that one can be read from any byte.
    rows: Box<[u8]>,
    row_bytes: u32,
    /// One for each eight joints.
    pub(super) groups: Box<[Group]>,
    /// One for each part, but none for the scales if those are all 1.
    constants: Box<[Constants]>,
    has_scales: bool,
    /// One for each part.
    pub(crate) signatures: Box<[u64]>,
    /// The translations and scales that move, then the precise rotations, then the curves by fours.
    tracks: Box<[Track]>,
    vector_count: u32,
    precise_count: u16,
    curve_count: u16,
}

impl Compact {
    /// A clip with these rows, end to end. Whatever they hold, it is safe to play.
    pub fn new(layout: &Layout, frames: usize, rate: f64, mut rows: Vec<u8>) -> Result<Self, Flaw> {
        let (joints, row_bytes) = (layout.vectors.len(), layout.row_bytes()?);
        if frames == 0 || frames.checked_mul(row_bytes) != Some(rows.len()) {
            return Err("the number of frames");
        }
        rows.reserve_exact(WINDOW);
        rows.extend([0; WINDOW]);

        let (mut end, mut groups) = (0, vec![Group::identity(); joints.div_ceil(GROUP)]);
        for (window, fields) in layout.windows.iter().enumerate() {
            groups[window / 4].set_window(window % 4, fields, &mut end);
        }

        let blocks = joints.div_ceil(BLOCK);
        let mut constants = vec![Constants([0.0; Part::FLOATS]); 2 * blocks];
        let (mut signatures, mut tracks) = (vec![IDENTITY; 2 * blocks], Vec::new());
        for (joint, vectors) in layout.vectors.iter().enumerate() {
            for (part, fields) in Part::both(joint).into_iter().zip(vectors) {
                let planes = &mut constants[part.0].0;
                if fields.iter().any(|field| field.width > 0) {
                    tracks.push(Track::new(fields, part.offset() + joint % BLOCK, &mut end));
                    signatures[part.0] = MOVING;
                } else {
                    for (axis, field) in fields.iter().enumerate() {
                        planes[axis * BLOCK + joint % BLOCK] = field.offset;
                    }
                }
            }
        }
        for (part, signature) in signatures.iter_mut().enumerate() {
            if *signature != MOVING {
                let planes = &constants[part].0;
                *signature = Part(part).signature(planes, joints);
            }
        }
        let has_scales =
            layout.vectors.iter().any(|[_, scale]| *scale != [NumberField::constant(1.0); 3]);
        if !has_scales {
            constants = constants.into_iter().step_by(2).collect();
        }

        let vector_count = tracks.len() as u32;
        for (joint, fields) in &layout.precise {
            tracks.push(Track::new(fields, offset((*joint).into()) + ROTATIONS, &mut end));
        }
        tracks.extend(layout.curves.chunks(4).map(|fields| Track::new(fields, 0, &mut end)));
        Ok(Self {
            joints,
            frames,
            rate,
            mask: Mask::new(vec![1.0; joints].into()),
            held: Held::default(),
            rows: rows.into(),
            row_bytes: row_bytes as u32,
            groups: groups.into(),
            constants: constants.into(),
            has_scales,
            signatures: signatures.into(),
            tracks: tracks.into(),
            vector_count,
            precise_count: layout.precise.len() as u16,
            curve_count: layout.curves.len() as u16,
        })
    }

    /// The values of a part's joints that do not move, and zeros for the others.
    /// # Safety
    /// The clip has that part.
    #[inline(always)]
    pub(super) unsafe fn constants(&self, part: Part) -> &Constants {
        if part.is_scale() && !self.has_scales {
            return const { &Constants([1.0; Part::FLOATS]) };
        }
        // SAFETY: `new` kept the constants of every part, or of every other.
        unsafe { self.constants.get_unchecked(part.0 >> u8::from(!self.has_scales)) }
    }

    /// The tracks of translations and scales, of precise rotations, and of curves.
    #[inline(always)]
    pub(super) fn tracks(&self) -> [&[Track]; 3] {
        // SAFETY: `new` counted the tracks of each kind.
        unsafe {
            let (vectors, others) = self.tracks.split_at_unchecked(self.vector_count as usize);
            let (precise, curves) = others.split_at_unchecked(self.precise_count.into());
            [vectors, precise, curves]
        }
    }

    /// Whether a blend can decode it straight into its sums.
    #[inline(always)]
    pub(crate) fn is_direct(&self) -> bool {
        !self.held.has_joints() && self.precise_count == 0
    }

    /// The row of `frame`, and that of the next if it has a share. Panics unless they exist.
    #[inline(always)]
    pub(super) fn rows_at(&self, frame: usize, share: f32) -> [*const u8; 2] {
        let (step, row_bytes) = (usize::from(share > 0.0), self.row_bytes as usize);
        assert!(frame < self.frames - step);
        let row = self.rows.as_ptr().wrapping_add(frame * row_bytes);
        [row, row.wrapping_add(step * row_bytes)]
    }

    /// The layout that `new` was given, but for the order of the keys that have no bits.
    pub fn layout(&self) -> Layout {
        let mut end = 0;
        let window = |window: usize| self.groups[window / 4].window(window % 4, &mut end);
        let windows = (0..Layout::window_count(self.joints)).map(window).collect();
        let [vectors, precise, curves] = self.tracks();
        let mut moving = vectors.iter().peekable();
        let mut vector = |part: Part, lane: usize| {
            let track = moving.next_if(|track| track.at() == part.offset() + lane);
            // SAFETY: the part is that of one of the joints.
            let planes = unsafe { &self.constants(part).0 };
            let constant = |axis| NumberField::constant(planes[axis * BLOCK + lane]);
            from_fn(|axis| track.map_or_else(|| constant(axis), |track| track.field(axis)))
        };
        let joint = |joint| Part::both(joint).map(|part| vector(part, joint % BLOCK));
        let rotation = |track: &Track| (track.joint() as u16, from_fn(|lane| track.field(lane)));
        Layout {
            windows,
            vectors: (0..self.joints).map(joint).collect(),
            precise: precise.iter().map(rotation).collect(),
            curves: (0..self.curve_count()).map(|at| curves[at / 4].field(at % 4)).collect(),
        }
    }

    /// The rows that `new` was given.
    pub fn rows(&self) -> &[u8] {
        &self.rows[..self.rows.len() - WINDOW]
    }

    /// Refuses rows that could play as NaN or infinity. Only what has bits is read in more than one
    /// frame, so the time is in proportion to the clip's size.
    pub fn check_rows(&self) -> Result<(), Flaw> {
        let row = |frame| self.rows_at(frame, 0.0)[0];
        let frames = |moves: bool| 0..if moves { self.frames } else { 1 };
        // SAFETY: `rows_at` gives one of this clip's rows, and the tracks are its own.
        let numbers = |track: &Track, frame| unsafe { track.mix::<Scalar>([row(frame); 2], 0.0) };
        for track in self.tracks.iter().filter(|track| track.has_floats) {
            if !frames(true).flat_map(|frame| numbers(track, frame)).all(f32::is_finite) {
                return Err("a number that is stored as a float");
            }
        }
        let precise = self.tracks()[1].iter().all(|track| {
            let moves = (0..4).any(|lane| track.field(lane).width > 0);
            can_be_mixed(frames(moves).map(|frame| numbers(track, frame)))
        });
        let keyed = (0..self.joints.next_multiple_of(4)).all(|joint| {
            let (group, lane) = (&self.groups[joint / GROUP], joint % GROUP);
            // SAFETY: `rows_at` gives one of this clip's rows, and the group is its own.
            let keys = |frame| unsafe { group.keys(row(frame), lane) };
            let rotation = |frame| keys(frame).map(|key| f32::from(key) * (1.0 / KEY_ONE));
            can_be_mixed(frames(group.moves(lane)).map(rotation))
        });
        if precise && keyed { Ok(()) } else { Err("a rotation") }
    }

    /// The curves at `share` of the way from `frame` to the next. Panics unless those exist.
    #[inline]
    pub fn curves(&self, frame: usize, share: f32) -> impl Iterator<Item = f32> {
        let fours =
            (0..self.tracks()[2].len()).map(move |four| self.four_curves(four, frame, share));
        fours.flatten().take(self.curve_count())
    }

    fn four_curves(&self, four: usize, frame: usize, share: f32) -> [f32; 4] {
        let (track, rows) = (&self.tracks()[2][four], self.rows_at(frame, share));
        let held = self.held.lanes(super::Target::Curve(4 * four)) & 0xf;
        // SAFETY: `rows_at` gave two of this clip's rows, and the track is its own.
        let mix = |share| unsafe { track.mix::<Scalar>(rows, share) };
        let mixed = mix(share);
        if held == 0 {
            return mixed;
        }
        let before = mix(0.0);
        from_fn(|lane| if held >> lane & 1 == 1 { before[lane] } else { mixed[lane] })
    }

    #[inline]
    pub fn source<'a>(&'a self, owner: &'a Owner) -> Source<'a> {
        Source(Keys::Compact(self, owner))
    }

    #[inline]
    pub fn joints(&self) -> usize {
        self.joints
    }

    #[inline]
    pub fn curve_count(&self) -> usize {
        self.curve_count.into()
    }

    /// The number of frames, which is at least one.
    #[inline]
    pub fn count(&self) -> usize {
        self.frames
    }

    /// Prefetches `frame` and the next.
    #[inline(always)]
    pub(crate) fn prefetch(&self, frame: usize) {
        let row_bytes = self.row_bytes as usize;
        let first = self.rows.as_ptr().wrapping_add(frame * row_bytes);
        // The rows start anywhere in a line, so they may reach into one more.
        (0..(2 * row_bytes).div_ceil(64) + 1)
            .for_each(|line| prefetch(first.wrapping_add(64 * line)));
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(self.mask.weights())
            + self.held.heap_bytes()
            + size_of_val(&*self.rows)
            + size_of_val(&*self.groups)
            + size_of_val(&*self.constants)
            + size_of_val(&*self.signatures)
            + size_of_val(&*self.tracks)
    }
}

/// Whether each is roughly of unit length and on the side of the one before, so that no mix of two
/// neighbours comes near zero.
fn can_be_mixed(mut rotations: impl Iterator<Item = [f32; 4]>) -> bool {
    let mut before = [0.0; 4];
    rotations.all(|q| {
        let alignment = rotation::dot(core::mem::replace(&mut before, q), q);
        (0.25..=1.25).contains(&rotation::dot(q, q)) && alignment >= -0.2
    })
}
