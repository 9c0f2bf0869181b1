//! A progress bar that shows only for long work, and only on a terminal.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(400);

/// Shows a spinner during `work`, whose length is not known.
pub fn spin<T>(label: &'static str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        // Dropping the sender tells the other thread that the work is over.
        let (_working, over) = mpsc::channel::<()>();
        scope.spawn(move || {
            if over.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                let spinner = ProgressBar::new_spinner().with_message(label);
                spinner.enable_steady_tick(PATIENCE / 4);
                let _ = over.recv();
                spinner.finish_and_clear();
            }
        });
        work()
    })
}

pub struct Progress {
    label: &'static str,
    done: u64,
    total: u64,
    /// When the work began, if a bar may be shown.
    began: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl Progress {
    /// The bar is cleared when this is dropped.
    pub fn new(label: &'static str, total: u64, wanted: bool) -> Self {
        let began = (wanted && io::stderr().is_terminal()).then(Instant::now);
        Self { label, done: 0, total, began, bar: None }
    }

    pub fn advance(&mut self, amount: u64) {
        self.done += amount;
        if let Some(bar) = &self.bar {
            bar.set_position(self.done);
        } else if self.began.is_some_and(|began| began.elapsed() > PATIENCE) {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left");
            let bar = ProgressBar::new(self.total)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            let bar = bar
                .with_message(self.label)
                .with_position(self.done)
                .with_finish(ProgressFinish::AndClear);
            bar.reset_eta();
            self.bar = Some(bar);
        }
    }
}
