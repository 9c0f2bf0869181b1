//! The CSV writer.

use std::ffi::{c_char, c_void};
use std::io;

use blendlane::csv::{Space, Style, WriteSettings, Writer};
use blendlane::pose::PoseRef;

use crate::args::{List, check_flags};
use crate::skeleton::Skeleton;
use crate::status::{Outcome, Status};

pub struct CsvWriter(Writer<Sink>);

#[repr(transparent)]
pub struct CsvFlags(u32);

impl CsvFlags {
    pub const TIME: Self = Self(1);
    pub const MODEL_SPACE: Self = Self(2);
    pub const NO_POSITIONS: Self = Self(4);
    pub const NO_ROTATIONS: Self = Self(8);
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

pub type WriteFn =
    Option<unsafe extern "C" fn(user: *mut c_void, bytes: *const c_char, count: usize) -> bool>;

plain_arguments!(CsvFlags, WriteFn);

struct Sink {
    /// `None` once it has failed.
    write: WriteFn,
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

exports!(
    fn csv_writer_create(
        skeleton: Option<&Skeleton>,
        flags: CsvFlags,
        joints @ joint_count: &[usize],
        curves @ curve_count: List<*const c_char>,
        write: WriteFn,
        user: *mut c_void,
    ) -> Box<CsvWriter> {
        write.ok_or_else(|| Status::BAD_POINTER.because("`write` is null"))?;
        let mut settings = flags.settings()?.with_curves(curves.texts()?);
        if joint_count > 0 {
            settings = settings.with_joints(joints.to_vec());
        }
        let skeleton = skeleton.map(|skeleton| &skeleton.own);
        Ok(CsvWriter(Writer::new(Sink { write, user }, skeleton, &settings)?).into())
    }

    fn csv_writer_write_row(
        writer: &mut CsvWriter,
        time: f64,
        pose @ joint_count: PoseRef,
        curves @ curve_count: &[f32],
    ) {
        Ok(writer.0.write_row(time, pose, curves)?)
    }

    fn csv_writer_flush(writer: &mut CsvWriter) {
        Ok(writer.0.flush()?)
    }
);
