//! The value of each option that is not given. The help and the methods both take it from here.

use std::fmt::{self, Display};

/// A default under the default rules, and another under the published rules.
pub struct ByRules<T>(pub T, pub T);

impl<T> ByRules<T> {
    pub fn under(self, is_published: bool) -> T {
        if is_published { self.1 } else { self.0 }
    }
}

impl<T: Display> Display for ByRules<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}, or {} under the published rules", self.0, self.1)
    }
}

pub const ALPHA: f64 = 0.05;
pub const SEED: u64 = 1;
pub const SEARCH_PERMUTATIONS: u32 = 1000;
pub const ENSEMBLE_PERMUTATIONS: u32 = 10_000;
pub const TREE_PERMUTATIONS: u32 = 999;
pub const MODEL_PERMUTATIONS: u32 = 99;
pub const REPLICATES: u32 = 100;

pub const CART_CP: ByRules<f64> = ByRules(0.001, 0.01);
pub const CART_MIN_SPLIT: u32 = 20;
pub const CART_MIN_LEAF: u32 = 7;
pub const CART_MAX_DEPTH: u32 = 30;
pub const CART_FOLDS: ByRules<u32> = ByRules(10, 0);
pub const C50_TRIALS: u32 = 1;
pub const C50_CONFIDENCE: f64 = 0.25;
pub const C50_MIN_CASES: u32 = 2;
pub const LOGIC_TREES: u32 = 1;
pub const LOGIC_LEAVES: u32 = 8;
pub const LOGIC_FOLDS: ByRules<u32> = ByRules(5, 0);
/// The steps for each SNP, and the fewest and the most in all.
pub const LOGIC_STEPS: [u64; 3] = [50, 50_000, 2_000_000];
pub const FOREST_TREES: u32 = 500;
/// Under the published rules: the trees for a few SNPs, how many are few, and the trees for more.
pub const PUBLISHED_FOREST_TREES: [u32; 3] = [100, 20, 1000];
/// The smallest node that is split, for classes and for a measurement.
pub const FOREST_MIN_NODE: [u32; 2] = [1, 5];
/// The order for a few SNPs, how many are few, and the order for more.
pub const MDR_ORDER: [u32; 3] = [3, 500, 2];
pub const MDR_FOLDS: u32 = 10;
