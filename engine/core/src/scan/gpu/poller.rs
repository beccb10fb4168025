//! A thread that polls the device, without which nothing completes, while the caller goes on
//! submitting. A browser polls by itself, and has its own time limit.

use std::cell::Cell;
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::Duration;

use futures_channel::oneshot;
use wgpu::{PollError, PollType, SubmissionIndex};

type PollRequest = (PollType, oneshot::Sender<bool>);

pub struct Poller {
    thread: Option<(mpsc::Sender<PollRequest>, JoinHandle<()>)>,
    /// How long to wait for a submission, which should take a tenth of a second.
    pub time_limit: Cell<Duration>,
}

impl Poller {
    pub fn start(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let (sender, requests) = mpsc::channel::<PollRequest>();
        let thread = std::thread::spawn(move || {
            for (wait, done) in requests {
                let polled = device.poll(wait);
                let _ = done.send(polled.is_ok());
                if let Err(PollError::Timeout) = polled {
                    // To release a device is to wait for it, so a hung one is never released.
                    return std::mem::forget((device, queue));
                }
            }
        });
        Self { thread: Some((sender, thread)), time_limit: Duration::from_secs(120).into() }
    }

    /// Waits for a submission. Gives false if the device hangs or is lost, even if wgpu panics.
    pub async fn wait_for(&self, submission_index: Option<SubmissionIndex>) -> bool {
        let (sender, done) = oneshot::channel();
        let wait = PollType::Wait { submission_index, timeout: Some(self.time_limit.get()) };
        let sent =
            self.thread.as_ref().is_some_and(|(requests, _)| requests.send((wait, sender)).is_ok());
        sent && done.await.unwrap_or(false)
    }
}

impl Drop for Poller {
    /// The thread holds the device, which must not be released while the process exits.
    fn drop(&mut self) {
        if let Some((requests, thread)) = self.thread.take() {
            drop(requests);
            let _ = thread.join();
        }
    }
}
