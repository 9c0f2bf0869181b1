//! Clips and events from CSV, as a spreadsheet, an editor or a script saves it.

mod clip;
mod dialect;
mod events;
#[cfg(test)]
mod tests;
mod timing;

pub use clip::read as read_clip;
pub use events::read as read_events;
