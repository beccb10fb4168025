//! The tests that cross crates. Those marked `ignore` are long, and run under `tests/run --full`.

mod command_line;
mod corrections;
mod drivers;
mod error_rates;
mod filters;
mod focus;
mod formats;
mod fuzzing;
mod genotype_files;
mod kernels;
mod listing;
mod models;
mod peers;
mod power;
mod public_data;
mod regressions;
mod scan_error_rates;
mod screens;
mod simulation;
mod tables;
mod trait_files;
mod two_lomb;
