//! The CSV writer.

use std::ffi::{c_char, c_void};
use std::io;

use blendlane::csv::{Space, Style, WriteSettings, Writer};

use crate::args::{check_flags, entry};
use crate::pose::BlendlanePoseBlock;
use crate::skeleton::BlendlaneSkeleton;
use crate::status::{BlendlaneStatus, Outcome};

/// Writes poses and curves as CSV: a header, then a row for each call. It buffers by itself.
#[derive(Debug)]
pub struct BlendlaneCsvWriter(Writer<Sink>);

/// Flags to join with `|`. Zero gives positions and rotations in local space, with no time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct BlendlaneCsvFlags(u32);

impl BlendlaneCsvFlags {
    /// Starts each row with a `Time` column.
    pub const TIME: Self = Self(1);
    /// Writes joints in model space. The writer is given local poses in either case.
    pub const MODEL_SPACE: Self = Self(2);
    /// Leaves the joints' positions out.
    pub const NO_POSITIONS: Self = Self(4);
    /// Leaves the joints' rotations out.
    pub const NO_ROTATIONS: Self = Self(8);
    /// `Name.Pos.X` and eight decimals, as O3DE's `PoseWriterCsv` writes them.
    pub const O3DE_STYLE: Self = Self(16);

    fn settings(self) -> Outcome<WriteSettings> {
        check_flags("flags", self.0, Self::O3DE_STYLE.0, "BlendlaneCsvFlags")?;
        let has = |flag: Self| self.0 & flag.0 != 0;
        Ok(WriteSettings::new()
            .with_time(has(Self::TIME))
            .with_space(if has(Self::MODEL_SPACE) { Space::Model } else { Space::Local })
            .with_positions(!has(Self::NO_POSITIONS))
            .with_rotations(!has(Self::NO_ROTATIONS))
            .with_style(if has(Self::O3DE_STYLE) { Style::O3de } else { Style::Default }))
    }
}

/// Takes the next bytes of a table, and returns whether it stored them all. After a failure it is
/// not called again. It runs inside calls on its writer, and must not use that writer, change the
/// arguments of the call, throw or `longjmp`.
pub type BlendlaneWriteFn =
    Option<unsafe extern "C" fn(user: *mut c_void, bytes: *const c_char, count: usize) -> bool>;

#[derive(Debug)]
struct Sink {
    /// `None` once it has failed.
    write: BlendlaneWriteFn,
    user: *mut c_void,
}

// SAFETY: `user` goes only to the caller's own callback, on a thread that the caller chose.
unsafe impl Send for Sink {}

impl io::Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write = self.write.filter(|write| {
            // SAFETY: the caller keeps the callback and `user` valid until the writer is destroyed.
            unsafe { write(self.user, bytes.as_ptr().cast(), bytes.len()) }
        });
        self.write.map(|_| bytes.len()).ok_or_else(|| io::Error::other("`write` returned false"))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Makes a writer and starts its table. `skeleton` is null for curves alone. `joints` picks the
/// joints to write and their order; if it is empty, all are written. `curves` names the scalar
/// columns. `user` goes to `write` as it is, and must last until the writer is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_csv_writer_create(
    skeleton: *const BlendlaneSkeleton,
    flags: BlendlaneCsvFlags,
    joints: *const usize,
    joint_count: usize,
    curves: *const *const c_char,
    curve_count: usize,
    write: BlendlaneWriteFn,
    user: *mut c_void,
    out: *mut *mut BlendlaneCsvWriter,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        if write.is_none() {
            return Err(BlendlaneStatus::BAD_POINTER.because("`write` is null"));
        }
        let skeleton = args.optional("skeleton", skeleton)?.map(|skeleton| &skeleton.0);
        let mut settings =
            flags.settings()?.with_curves(args.texts("curves", curves, curve_count)?);
        if joint_count > 0 {
            settings = settings.with_joints(args.read("joints", joints, joint_count)?.to_vec());
        }
        Ok(BlendlaneCsvWriter(Writer::new(Sink { write, user }, skeleton, &settings)?))
    }))
}

/// Passes on any rows that are still buffered, and frees the writer. It cannot report a failure, so
/// flush first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_csv_writer_destroy(writer: *mut BlendlaneCsvWriter) {
    entry!(|args| args.destroy(writer));
}

/// Writes a local pose of the whole skeleton, which is empty if there is none, and a value for each
/// curve. `time` is used only if the table has that column. A number that is not finite is refused.
/// It allocates when it fails, or for a row that is longer than any before it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_csv_writer_write_row(
    writer: *mut BlendlaneCsvWriter,
    time: f64,
    pose: *const BlendlanePoseBlock,
    joint_count: usize,
    curves: *const f32,
    curve_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let writer = &mut args.get_mut("writer", writer)?.0;
        let pose = args.pose("pose", pose, joint_count)?;
        Ok(writer.write_row(time, pose, args.read("curves", curves, curve_count)?)?)
    })
}

/// Passes every row so far to the callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_csv_writer_flush(
    writer: *mut BlendlaneCsvWriter,
) -> BlendlaneStatus {
    entry!(|args| Ok(args.get_mut("writer", writer)?.0.flush()?))
}
