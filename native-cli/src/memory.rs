//! How much memory a study may take.

use sysinfo::{MemoryRefreshKind, ProcessesToUpdate, RefreshKind, System};

/// The machine's memory in megabytes, or its container's if that is less.
pub fn megabytes() -> Option<u64> {
    let ram = MemoryRefreshKind::nothing().with_ram();
    let system = System::new_with_specifics(RefreshKind::nothing().with_memory(ram)).ok()?;
    let of_container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    Some(system.total_memory().min(of_container) / 1_000_000).filter(|&megabytes| megabytes > 0)
}

/// The megabytes that this process uses now.
pub fn in_use() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_processes(ProcessesToUpdate::Some(&[own]), false);
    Some(system.process(own)?.memory().div_ceil(1_000_000))
}
