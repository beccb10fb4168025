//! What is kept on the device from one tile to the next. Sending it again would take a fast GPU
//! longer than counting it.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use super::plan::Plan;
use crate::scan::design::Design;
use crate::scan::snp::Snp;

const MOST_ITEMS: usize = 1024;

/// Something on the device that is made from a run of SNPs.
pub trait Resident {
    /// Whether runs are wanted in turn, again and again. Then it is the latest that gives way when
    /// there is no room, or else each would be dropped just before its turn.
    const RECURS: bool;

    fn bytes(&self) -> u64;
}

struct Entry<T> {
    item: Rc<T>,
    snps: Vec<Snp>,
    /// The slots, and the words in a plane.
    layout: [u32; 2],
    /// A design belongs to one study, so it stands for the calls too.
    design: Weak<Design>,
}

pub struct Cache<T> {
    /// The latest to be used is last.
    entries: VecDeque<Entry<T>>,
    most_bytes: u64,
}

impl<T: Resident> Cache<T> {
    pub fn new(most_bytes: u64) -> Self {
        Self { entries: VecDeque::new(), most_bytes }
    }

    pub fn get(&mut self, plan: &Plan, snps: &[Snp], load: impl FnOnce() -> T) -> Rc<T> {
        let (design, layout) =
            (Arc::downgrade(plan.design), [plan.shape.slots, plan.shape.column_words]);
        self.entries.retain(|entry| entry.design.strong_count() > 0);
        let is_wanted = |entry: &Entry<T>| {
            entry.design.ptr_eq(&design) && entry.layout == layout && entry.snps == snps
        };
        let cached = self.entries.iter().position(is_wanted).and_then(|at| self.entries.remove(at));
        let entry = cached.unwrap_or_else(|| {
            let item = Rc::new(load());
            self.make_room(item.bytes());
            Entry { item, snps: snps.to_vec(), layout, design }
        });
        let item = entry.item.clone();
        self.entries.push_back(entry);
        item
    }

    fn make_room(&mut self, bytes: u64) {
        let mut held: u64 = self.entries.iter().map(|entry| entry.item.bytes()).sum();
        while held + bytes > self.most_bytes || self.entries.len() >= MOST_ITEMS {
            let dropped =
                if T::RECURS { self.entries.pop_back() } else { self.entries.pop_front() };
            let Some(dropped) = dropped else { break };
            held -= dropped.item.bytes();
        }
    }
}
