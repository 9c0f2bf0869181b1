//! The limits on output. `docs/command.md` lists them.

/// Rows of output.
pub const ROWS: f64 = 1e9;
/// Joints in a preview.
pub const PREVIEW_JOINTS: usize = 10_000;
/// Seconds in a GIF. Longer output is shown up to here.
pub const GIF_SECONDS: f64 = 30.0;
