//! Which part of the engine each function and each piece of data belongs to.

use std::collections::BTreeMap;

use crate::references::{References, Symbol};

/// The part that every worker loads. It also has the memory, the data and the table.
pub const BASE: usize = 0;

/// Each part's name, the part that it cannot be loaded without, and the paths of its functions.
/// `wasm/client/parts.ts` chooses among them.
pub const PARTS: [(&str, usize, &[&str]); 11] = [
    ("base", BASE, &[]),
    ("kernel", BASE, &["interloci_core::scan::"]),
    ("learners", BASE, &["interloci_core::learn::"]),
    ("analysis", BASE, &["interloci::", "interloci_wasm::", "interloci_core::options::"]),
    ("files", 3, &["interloci_formats::", "interloci_core::qc::"]),
    ("pairs", 3, &["interloci::methods::pairs::", "interloci::methods::two_lomb::"]),
    ("models", 3, &["interloci::methods::models::"]),
    ("simulation", 3, &["interloci_core::simulate::"]),
    ("formats", 4, &[]),
    ("gpu", 3, &["interloci_core::scan::gpu::", "wgpu::"]),
    ("extras", 3, &["interloci::power::"]),
];

/// The part that has the longest path which a function's own path starts with.
fn part_by_name(symbol: &Symbol) -> Option<usize> {
    let Symbol::Function(mangled) = symbol else { return None };
    let name = format!("{:#}", rustc_demangle::demangle(mangled));
    let paths = PARTS.iter().enumerate().flat_map(|(at, part)| part.2.iter().map(move |path| (at, path)));
    let fitting = paths.filter(|(_, path)| name.trim_start_matches('<').starts_with(*path));
    fitting.max_by_key(|(_, path)| path.len()).map(|(at, _)| at)
}

/// The last part that both of two parts need.
pub fn shared(first: usize, second: usize) -> usize {
    if first == second { first } else { shared(first.min(second), PARTS[first.max(second)].1) }
}

/// A function goes to the part that its path names. Anything else goes to the last part that all
/// which refer to it need, so it is there whenever they are. The base refers to the `exports`.
pub fn assign<'a>(references: &'a References, exports: &'a [Symbol]) -> BTreeMap<&'a Symbol, usize> {
    let named = |symbol| Some((symbol, part_by_name(symbol)?));
    let fixed: BTreeMap<_, _> = references.keys().filter_map(named).collect();
    let mut parts: BTreeMap<_, _> = exports.iter().map(|symbol| (symbol, BASE)).collect();
    parts.extend(&fixed);
    let mut waiting = Vec::from_iter(parts.keys().copied());
    while let Some(symbol) = waiting.pop() {
        let own = parts[symbol];
        for target in references.get(symbol).into_iter().flatten().filter(|one| !fixed.contains_key(one)) {
            let part = parts.get(target).map_or(own, |&so_far| shared(so_far, own));
            if parts.insert(target, part) != Some(part) {
                waiting.push(target);
            }
        }
    }
    parts
}
