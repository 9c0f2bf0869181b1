//! Model matrices: local matrices a vector of joints at a time, then products down the tree.
//!
//! A local matrix's last row is always `0 0 0 1`, so only three rows are kept, in a tile on the
//! stack. They are transposed only within each 128 bits, since a product reads one row at a time.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use super::matrices::{Matrix, multiply};
use super::view::View;
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::Joint;
use crate::simd::portable::columns_of;
use crate::simd::{BLOCK, Isa, Kernel, Lanes, MatrixColumns, prefetch};

/// Joints in a tile.
const TILE: usize = 8 * BLOCK;
/// Floats in one row of a block's matrices.
const ROW: usize = 4 * BLOCK;

#[repr(C, align(64))]
struct Locals([f32; 12 * TILE]);

/// Where a joint's first row lies in its tile, as `Isa::store_rows` puts it.
#[inline(always)]
const fn local_offset(joint: usize) -> usize {
    joint % TILE / BLOCK * (3 * ROW) + joint % 4 * BLOCK + joint % BLOCK / 4 * 4
}

/// One joint's offsets, in floats.
#[derive(Clone, Copy, Debug)]
struct Step {
    /// Of its local matrix, in the tile.
    local: u32,
    /// Of its own and its parent's model matrices, in the output.
    own: u32,
    parent: u32,
}

/// The steps of one tile's joints.
#[derive(Clone, Debug, Default)]
struct Tile {
    /// Joints whose local matrix is written as it is: the roots, and those in `Hierarchy::late`.
    unparented: Vec<Step>,
    parented: Vec<Step>,
}

/// The order in which to multiply a skeleton's matrices. Every joint in it is below `joints`.
#[derive(Clone, Debug)]
pub struct Hierarchy {
    joints: usize,
    tiles: Vec<Tile>,
    /// `[joint, parent]` for each joint with an ancestor in a later tile. They are placed last.
    late: Vec<[u16; 2]>,
}

impl Hierarchy {
    /// `links` has `[joint, parent]` for all but the roots, with parents before their children.
    /// Panics if one is out of range.
    pub fn new(joints: u16, links: &[[u16; 2]]) -> Self {
        let joints = usize::from(joints);
        let step = |joint: usize, parent: usize| Step {
            local: local_offset(joint) as u32,
            own: 16 * joint as u32,
            parent: 16 * parent as u32,
        };
        let (mut tiles, mut late) =
            (alloc::vec![Tile::default(); joints.div_ceil(TILE)], Vec::new());
        let [mut is_late, mut is_parented] = [(); 2].map(|()| alloc::vec![false; joints]);
        for &link in links {
            let [joint, parent] = link.map(usize::from);
            is_late[joint] = is_late[parent] || parent / TILE > joint / TILE;
            if is_late[joint] {
                late.push(link);
            } else {
                is_parented[joint] = true;
                tiles[joint / TILE].parented.push(step(joint, parent));
            }
        }
        for joint in (0..joints).filter(|&joint| !is_parented[joint]) {
            tiles[joint / TILE].unparented.push(step(joint, joint));
        }
        Self { joints, tiles, late }
    }

    #[inline]
    pub fn joints(&self) -> usize {
        self.joints
    }

    /// Writes each joint's matrix in model space, and prefetches as many matrices of `upcoming`.
    /// It is not inlined, so that the kernel is compiled here and not in each caller.
    #[inline(never)]
    pub fn model_matrices(
        &self,
        cpu: Cpu,
        pose: View,
        out: &mut [Matrix],
        upcoming: &[Matrix],
    ) -> Result<(), Error> {
        check_length("pose", self.joints, pose.joints())?;
        check_length("matrices", self.joints, out.len())?;
        let upcoming = if upcoming.len() < out.len() { out.as_ptr() } else { upcoming.as_ptr() };
        cpu.run(&mut Place { hierarchy: self, pose, out, upcoming: upcoming.cast() });
        Ok(())
    }
}

/// The top three rows of `T · R · S`.
#[cfg_attr(not(unoptimised), inline(always))]
fn rows<L: Lanes>(
    Joint { translation: [tx, ty, tz], rotation: [x, y, z, w], scale: [sx, sy, sz] }: Joint<L>,
) -> [[L; 4]; 3] {
    let (x2, y2, z2) = (x + x, y + y, z + z);
    let (xx, yy, zz) = (x * x2, y * y2, z * z2);
    let (xy, xz, yz) = (x * y2, x * z2, y * z2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    [
        [(L::one() - (yy + zz)) * sx, (xy - wz) * sy, (xz + wy) * sz, tx],
        [(xy + wz) * sx, (L::one() - (xx + zz)) * sy, (yz - wx) * sz, ty],
        [(xz - wy) * sx, (yz + wx) * sy, (L::one() - (xx + yy)) * sz, tz],
    ]
}

const LAST_ROW: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// A pose and an output that `model_matrices` has matched to the hierarchy.
struct Place<'a> {
    hierarchy: &'a Hierarchy,
    pose: View<'a>,
    out: &'a mut [Matrix],
    /// As many matrices as `out`, only to prefetch.
    upcoming: *const f32,
}

impl Kernel for &mut Place<'_> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        let (hierarchy, pose, upcoming) = (self.hierarchy, self.pose, self.upcoming);
        let out = self.out.as_mut_ptr();
        let mut locals = MaybeUninit::<Locals>::uninit();
        let locals = locals.as_mut_ptr().cast::<f32>();
        let mut first = 0;
        // SAFETY: `model_matrices` matched the pose and `out` to the hierarchy. `Hierarchy::new`
        // bounds-checked every joint and parent, and gave each tile only the steps of its own joints.
        // A tile's rows are stored before its steps read them.
        unsafe {
            for tile in &hierarchy.tiles {
                let end = hierarchy.joints.min(first + TILE);
                while first < end {
                    let rows = rows(pose.load::<I::F32>(first));
                    for row in 0..3 {
                        I::store_rows(rows[row], locals.add(local_offset(first) + row * ROW));
                    }
                    first += I::F32::WIDTH;
                }
                for step in &tile.unparented {
                    let local = locals.add(step.local as usize);
                    let [x, y, z] = [local, local.add(ROW), local.add(2 * ROW)];
                    let rows = [*x.cast(), *y.cast(), *z.cast(), LAST_ROW];
                    *out.cast::<f32>().add(step.own as usize).cast::<Matrix>() = columns_of(rows);
                    prefetch(upcoming.wrapping_add(step.own as usize));
                }
                for step in &tile.parented {
                    multiply_by_local::<I::MatrixColumns>(
                        out.cast::<f32>().add(step.parent as usize).cast(),
                        locals.add(step.local as usize),
                        out.cast::<f32>().add(step.own as usize).cast(),
                    );
                    prefetch(upcoming.wrapping_add(step.own as usize));
                }
            }
            for &[joint, parent] in &hierarchy.late {
                let own = out.add(joint.into());
                multiply::<I::MatrixColumns>(out.add(parent.into()), own, own);
            }
        }
    }
}

/// Writes `parent · local` to `out`, with the bits of `multiply`.
/// # Safety
/// `parent` and three rows of a tile from `local` are readable, and `out` is writable.
#[inline(always)]
unsafe fn multiply_by_local<C: MatrixColumns>(
    parent: *const Matrix,
    local: *const f32,
    out: *mut Matrix,
) {
    // SAFETY: `Hierarchy::new` kept both matrices within the output and the rows within the tile.
    // `parent` is read before `out` is written.
    unsafe {
        let [a, b, c, d] = &*parent;
        let [a, b, c, d] = [C::repeat(a), C::repeat(b), C::repeat(c), C::repeat(d)];
        let [x, y, z] = [*local.cast(), *local.add(ROW).cast(), *local.add(2 * ROW).cast()];
        for part in 0..4 / C::COUNT {
            let product = (a * C::from_row(&x, part) + b * C::from_row(&y, part))
                + (c * C::from_row(&z, part) + d * C::from_row(&LAST_ROW, part));
            out.cast::<C>().add(part).write_unaligned(product);
        }
    }
}
