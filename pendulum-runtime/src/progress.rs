//! A progress bar for long work.

pub use bar::Progress;

#[cfg(all(feature = "progress", not(target_family = "wasm")))]
mod bar {
    use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

    /// Draws on standard error, if that is a terminal and the work takes over half a second.
    /// Clears itself when dropped.
    pub struct Progress(Option<ProgressBar>);

    impl Progress {
        pub fn new(task: &'static str, total: usize) -> Self {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}% ({eta} left)")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar =
                ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden());
            Self(Some(
                bar.with_style(style).with_message(task).with_finish(ProgressFinish::AndClear),
            ))
        }

        /// For a part of the work, which another machine counts.
        #[cfg(feature = "_evaluate")]
        pub fn hidden() -> Self {
            Self(None)
        }

        pub fn advance(&self, done: usize) {
            let Some(bar) = &self.0 else { return };
            if bar.is_hidden() && bar.elapsed().as_millis() > 500 {
                // This target stays hidden where standard error is not a terminal.
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.inc(done as u64);
        }
    }
}

#[cfg(not(all(feature = "progress", not(target_family = "wasm"))))]
mod bar {
    /// Shows nothing.
    pub struct Progress;

    impl Progress {
        pub fn new(_task: &'static str, _total: usize) -> Self {
            Self
        }

        #[cfg(feature = "_evaluate")]
        pub fn hidden() -> Self {
            Self
        }

        #[allow(clippy::unused_self)]
        pub fn advance(&self, _done: usize) {}
    }
}
