//! The progress bar, on standard error when that is a terminal.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use interloci::drivers::Progress;

use crate::tell;

const STEPS: u64 = 1_000_000;

/// A progress bar that clears itself when the last copy is dropped.
#[derive(Clone)]
pub struct Bar {
    bar: ProgressBar,
    is_quiet: bool,
}

impl Bar {
    pub fn new(hidden: bool) -> Self {
        let target =
            if hidden { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        let bar = ProgressBar::with_draw_target(Some(STEPS), target);
        Self { bar: bar.with_finish(ProgressFinish::AndClear), is_quiet: hidden }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    /// Prints a line above the bar, except under `--quiet`.
    pub fn note(&self, text: &str) {
        if !self.is_quiet {
            self.bar.suspend(|| tell(text));
        }
    }

    pub fn warn(&self, text: &str) {
        self.bar.suspend(|| tell(&format!("warning: {text}")));
    }

    /// Names a step whose progress cannot be measured.
    pub fn announce(&self, step: &str) {
        self.restyle("{msg}…", step);
    }

    pub fn show(&self, progress: &Progress) {
        if progress.fraction == 0.0 {
            self.bar.reset();
            self.announce(&progress.stage);
            return;
        }
        // Until a unit is done there is no speed to tell the time from.
        if self.bar.position() == 0 {
            self.restyle("{msg} {wide_bar} {percent:>3}%, {eta} left", &progress.stage);
        }
        self.bar.set_position((progress.fraction * STEPS as f64) as u64);
    }

    fn restyle(&self, template: &str, message: &str) {
        self.bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        self.bar.set_message(message.to_owned());
    }
}
