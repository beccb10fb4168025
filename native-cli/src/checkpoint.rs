//! Saving a job's progress as it runs, and taking it up again.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use interloci::methods::Results;
use interloci::work::{Header, Job, Journal, Saved};

use crate::analyze::{LazyHeader, Session};
use crate::progress::Bar;
use crate::{draft, tell};

/// The most unfinished analyses that can share a prefix. One more replaces the last.
const MAX_CHECKPOINTS: u32 = 20;

/// A job's progress, saved in the background, at a signal, and on drop unless it was discarded.
pub struct Checkpoint(Arc<Keeper>);

struct Keeper {
    path: PathBuf,
    prefix: String,
    header: LazyHeader,
    journal: Box<dyn Fn() -> Journal + Send + Sync>,
    bar: Bar,
    start: Instant,
    saving: Mutex<Saving>,
}

struct Saving {
    is_on: bool,
    /// How many units the file has.
    units: usize,
    has_failed: bool,
}

impl Checkpoint {
    /// A job that goes on from `earlier`, and from its own checkpoint if there is one.
    pub fn resume(
        session: &Session,
        prefix: &str,
        mut earlier: Journal,
    ) -> Result<(Job<Results>, Self)> {
        let every = session.running.checkpoint_every;
        let is_on = every != Some(0.0);
        let (path, own) = if is_on { find(session, prefix)? } else { Default::default() };
        earlier.extend(own);
        let (mut job, units) = (session.analysis.job(), earlier.units());
        let keeper = Arc::new(Keeper {
            path,
            prefix: prefix.to_owned(),
            header: session.header.clone(),
            journal: Box::new(job.resume(session.shards, earlier)),
            bar: session.bar.clone(),
            start: Instant::now(),
            saving: Mutex::new(Saving { is_on, units, has_failed: false }),
        });
        if is_on {
            let (timed, signalled) = (keeper.clone(), keeper.clone());
            std::thread::spawn(move || timed.keep_saving(every));
            // This fails where a signal is meant to be ignored, as under nohup, and so it stays ignored.
            let _ = ctrlc::try_set_handler(move || {
                signalled.stop();
                std::process::exit(130);
            });
        }
        Ok((job, Self(keeper)))
    }

    /// Writes the work so far to a shard or stage file, and then discards the checkpoint.
    pub fn save_as(self, path: &Path, header: Header) -> Result<()> {
        draft::replace(path, &Saved { header, journal: (self.0.journal)() }.to_bytes())?;
        self.discard();
        Ok(())
    }

    pub fn exists(&self) -> bool {
        self.0.path.exists()
    }

    /// Deletes the checkpoint, once the results are safely written.
    pub fn discard(self) {
        self.0.saving().is_on = false;
        let _ = fs::remove_file(&self.0.path);
        draft::sweep(&self.0.prefix);
    }
}

impl Drop for Checkpoint {
    fn drop(&mut self) {
        // A run that fails at once, as a study that cannot be analysed does, leaves nothing behind.
        if self.exists() || self.0.start.elapsed().as_secs() >= 1 {
            self.0.stop();
        }
    }
}

/// The message about a file whose work cannot be used.
pub fn outdated(name: &str) -> String {
    format!(
        "An earlier version of interloci wrote {name}. The statistics have changed since, so its work is done again."
    )
}

/// This analysis's checkpoint with its journal, or else a name that no other's has.
fn find(session: &Session, prefix: &str) -> Result<(PathBuf, Journal)> {
    let path = |number: u32| match number {
        1 => format!("{prefix}.checkpoint"),
        _ => format!("{prefix}.checkpoint{number}"),
    };
    let (mut free, mut notes) = (None, Vec::new());
    for name in (1..=MAX_CHECKPOINTS).map(path) {
        let Ok(bytes) = fs::read(&name) else {
            if !Path::new(&name).exists() {
                free.get_or_insert(name);
            }
            continue;
        };
        let Some(Saved { header, journal }) = Saved::parse(&name, &bytes)? else {
            notes.push(format!("{name} is damaged, so its work is done again."));
            free.get_or_insert(name);
            continue;
        };
        let Some(difference) = session.header.difference(&header) else {
            session.bar.note(&match header.is_outdated {
                true => outdated(&name),
                false => format!("Resuming from {name}."),
            });
            return Ok((name.into(), journal));
        };
        notes.push(format!("{name} has {difference}, so it is not used."));
    }
    notes.iter().for_each(|note| session.bar.note(note));
    Ok((free.unwrap_or_else(|| path(MAX_CHECKPOINTS)).into(), Journal::default()))
}

impl Keeper {
    fn saving(&self) -> MutexGuard<'_, Saving> {
        self.saving.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep_saving(&self, every: Option<f64>) {
        let mut last_took = 0.0;
        loop {
            // However slow the disk, saving takes at most 1% of one thread's time.
            let elapsed = self.start.elapsed().as_secs_f64();
            let wait = every.unwrap_or((elapsed / 20.0).clamp(1.0, 60.0).max(100.0 * last_took));
            std::thread::sleep(Duration::try_from_secs_f64(wait).unwrap_or(Duration::MAX));
            let mut saving = self.saving();
            if !saving.is_on {
                return;
            }
            // The study is hashed only once, so that time does not count.
            std::sync::LazyLock::force(&self.header);
            let start = Instant::now();
            self.save(&mut saving);
            last_took = start.elapsed().as_secs_f64();
        }
    }

    fn save(&self, saving: &mut Saving) {
        let journal = (self.journal)();
        let units = journal.units();
        if units == saving.units {
            return;
        }
        let saved = Saved { header: (**self.header).clone(), journal };
        match draft::replace(&self.path, &saved.to_bytes()) {
            Ok(()) => saving.units = units,
            Err(error) if !std::mem::replace(&mut saving.has_failed, true) => {
                self.bar.warn(&format!("the progress is not being saved: {error:#}"));
            }
            Err(_) => {}
        }
    }

    fn stop(&self) {
        let mut saving = self.saving();
        if std::mem::take(&mut saving.is_on) {
            self.save(&mut saving);
            self.bar.clear();
            if self.path.exists() {
                tell(&format!("The same command will go on from {}.", self.path.display()));
            }
        }
    }
}
