//! `interloci devices`.

use anyhow::Result;
use interloci::drivers::{Adapter, AdapterKind, Executor, Threads};

use crate::say;

pub fn list() -> Result<()> {
    let cpu = Threads::new(None)?.device();
    say(&format!("cpu    {}, threads: {}", cpu.name, cpu.threads))?;
    let adapters = pollster::block_on(Adapter::all());
    for (number, adapter) in adapters.iter().enumerate() {
        let kind = match adapter.kind() {
            AdapterKind::Discrete => "discrete",
            AdapterKind::Integrated => "integrated",
            AdapterKind::Unspecified => "hardware",
            AdapterKind::Software => "software: slower than the CPU, so only --backend gpu uses it",
        };
        say(&format!("gpu {number}  {}, {kind}", adapter.name()))?;
    }
    if adapters.is_empty() {
        say("No GPU was found, and none is needed.")?;
    }
    Ok(())
}
