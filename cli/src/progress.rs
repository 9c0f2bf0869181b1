//! A progress bar that shows only for long work, and only on a terminal.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(400);

/// A bar, or with no `total` a spinner. It is cleared when it is dropped.
pub fn show(label: &'static str, total: Option<u64>) -> ProgressBar {
    let template = total.map_or("{spinner} {msg}", |_| "{msg} {wide_bar} {percent}%, {eta} left");
    let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
    bar.set_style(ProgressStyle::with_template(template).expect("both templates are valid"));
    if io::stderr().is_terminal() {
        let unless_dropped = bar.downgrade();
        std::thread::spawn(move || {
            std::thread::sleep(PATIENCE);
            if let Some(bar) = unless_dropped.upgrade() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.enable_steady_tick(PATIENCE / 4);
            }
        });
    }
    bar.with_message(label).with_finish(ProgressFinish::AndClear)
}
