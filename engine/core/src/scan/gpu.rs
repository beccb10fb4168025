//! The GPU kernel: the CPU kernel's algorithm as WGSL passes, through wgpu.
//!
//! A tile's columns are cut into [pages](page) and its rows into [strips](strip), each small
//! enough for one binding. A [batch] counts and screens some of a strip's rows against some pages.

mod adapter;
mod batch;
mod cache;
mod context;
mod device;
mod layout;
mod page;
mod passes;
mod plan;
#[cfg(not(target_family = "wasm"))]
mod poller;
mod strip;

pub use adapter::{Adapter, AdapterKind};
pub use device::Gpu;
pub use layout::GpuHit;
pub use plan::GpuLimits;
