//! Running an analysis on this machine's threads and GPUs.

use interloci_core::error::require;

use super::Analysis;
use crate::Result;
use crate::drivers::{Executor, Progress};
use crate::options::{Backend, RunOptions};
use crate::report::Report;

impl Analysis {
    /// Runs on this machine's threads and, if `options` allow and it pays, on its GPU.
    ///
    /// # Errors
    /// If the study cannot be analysed, or a GPU is demanded and there is none.
    #[cfg(not(target_family = "wasm"))]
    pub fn run(
        &self,
        options: &RunOptions,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<Report> {
        self.run_until(options, |progress| {
            on_progress(progress);
            std::ops::ControlFlow::Continue(())
        })
    }

    /// Runs as [`run`](Self::run) does, until `on_progress` gives `Break`.
    ///
    /// # Errors
    /// Those of `run`, or [`Error::Cancelled`](crate::Error::Cancelled).
    #[cfg(not(target_family = "wasm"))]
    pub fn run_until(
        &self,
        options: &RunOptions,
        mut on_progress: impl FnMut(Progress) -> std::ops::ControlFlow<()>,
    ) -> Result<Report> {
        use futures_util::future::{AbortHandle, Abortable};
        options.validate()?;
        let threads = crate::drivers::Threads::new(options.threads)?;
        let (start, (stop, stopping)) = (std::time::Instant::now(), AbortHandle::new_pair());
        let seconds = || start.elapsed().as_secs_f64();
        let run = self.run_with(&threads, options, seconds, |progress| {
            if !stop.is_aborted() && on_progress(progress).is_break() {
                stop.abort();
            }
        });
        let done = pollster::block_on(Abortable::new(run, stopping));
        done.ok().filter(|_| !stop.is_aborted()).ok_or(crate::Error::Cancelled)?
    }

    /// Runs on `cpu` and, if `options` allow and it pays, on a GPU. The clock `seconds` serves
    /// only to see which of them is faster.
    ///
    /// # Errors
    /// As for [`Analysis::run`].
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables, reason = "there is no race to time"))]
    pub async fn run_with(
        &self,
        cpu: &impl Executor,
        options: &RunOptions,
        seconds: impl Fn() -> f64,
        on_progress: impl FnMut(Progress),
    ) -> Result<Report> {
        #[cfg(feature = "gpu")]
        let cpu = &crate::drivers::WithGpu { gpus: &self.gpus(options, cpu, seconds).await?, cpu };
        require(
            cfg!(feature = "gpu") || options.backend != Backend::Gpu,
            "this build has no GPU support",
        )?;
        self.run_on(cpu, on_progress).await
    }
}
