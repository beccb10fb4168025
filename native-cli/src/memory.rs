//! How much memory a study may take.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The machine's megabytes, or its container's if those are fewer.
pub fn megabytes() -> Option<u64> {
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    let of_container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    Some(system.total_memory().min(of_container) / 1_000_000).filter(|&megabytes| megabytes > 0)
}
