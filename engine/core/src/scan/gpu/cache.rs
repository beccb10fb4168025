//! What is kept on the device from one tile to the next. Sending it again would take a fast GPU
//! longer than counting it.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use super::plan::TilePlan;
use crate::scan::snp::Snp;
use crate::scan::strata::Strata;

const MAX_ITEMS: usize = 1024;

/// Something on the device that is made from a run of SNPs.
pub trait Resident {
    /// Whether runs are used in a cycle. If so the newest is evicted, since the oldest is next due.
    const RECURS: bool;

    fn bytes(&self) -> u64;
}

struct Cached<T> {
    item: Rc<T>,
    snps: Vec<Snp>,
    /// The slots, and the words in a plane.
    layout: [u32; 2],
    /// The strata belong to one study, so they identify the calls too.
    strata: Weak<Strata>,
}

pub struct Cache<T> {
    /// The entries, with the most recently used last.
    entries: VecDeque<Cached<T>>,
    max_bytes: u64,
}

impl<T: Resident> Cache<T> {
    pub fn new(max_bytes: u64) -> Self {
        Self { entries: VecDeque::new(), max_bytes }
    }

    pub fn get(&mut self, plan: &TilePlan, snps: &[Snp], load: impl FnOnce() -> T) -> Rc<T> {
        let strata = Arc::downgrade(plan.strata);
        let layout = [plan.shape.slots, plan.shape.column_words];
        self.entries.retain(|entry| entry.strata.strong_count() > 0);
        let is_wanted = |entry: &Cached<T>| {
            entry.strata.ptr_eq(&strata) && entry.layout == layout && entry.snps == snps
        };
        let cached = self.entries.iter().position(is_wanted).and_then(|at| self.entries.remove(at));
        let entry = cached.unwrap_or_else(|| {
            let item = Rc::new(load());
            self.make_room(item.bytes());
            Cached { item, snps: snps.to_vec(), layout, strata }
        });
        let item = entry.item.clone();
        self.entries.push_back(entry);
        item
    }

    fn make_room(&mut self, bytes: u64) {
        let mut held: u64 = self.entries.iter().map(|entry| entry.item.bytes()).sum();
        while held + bytes > self.max_bytes || self.entries.len() >= MAX_ITEMS {
            let dropped =
                if T::RECURS { self.entries.pop_back() } else { self.entries.pop_front() };
            let Some(dropped) = dropped else { break };
            held -= dropped.item.bytes();
        }
    }
}
