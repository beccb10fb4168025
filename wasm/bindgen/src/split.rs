//! Cutting one WebAssembly module into parts that share its memory and its table of functions.
//!
//! A function that another part calls has a slot in the table, which its own part fills as it is
//! loaded. A call to a part that is not loaded finds the slot empty, and traps.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use walrus::ir::{Value, Visitor, dfs_in_order};
use walrus::{
    ConstExpr, DataKind, ElementItems, ElementKind, ExportItem, FunctionBuilder, FunctionId,
    FunctionKind, GlobalKind, ImportKind, ImportedFunction, Module, ModuleConfig,
};

use crate::parts::{BASE, PARTS, assign, shared};
use crate::references::{References, Symbol};

#[derive(Default)]
struct Callees(BTreeSet<usize>);

impl Visitor<'_> for Callees {
    fn visit_function_id(&mut self, callee: &FunctionId) {
        self.0.insert(callee.index());
    }
}

/// Each part's name and its bytes. `references` are those from before the bindings were added.
pub fn split(bytes: &[u8], mut references: References, keeps_names: bool) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let mut config = ModuleConfig::new();
    config.generate_name_section(keeps_names).generate_producers_section(false);
    let whole = config.parse(bytes)?;
    let symbol = |own: &walrus::Function| Symbol::Function(own.name.clone().unwrap_or_default());
    let symbols = Vec::from_iter(whole.funcs.iter().map(symbol));
    // Whatever the bindings added or export is called from the base.
    let (mut calls, mut roots, mut slots) = (Vec::new(), Vec::new(), table_of(&whole)?);
    for (id, body) in whole.funcs.iter_local() {
        let (own, mut callees) = (&symbols[id.index()], Callees::default());
        dfs_in_order(&mut callees, body, body.entry_block());
        if !references.contains_key(own) || whole.exports.get_exported_func(id).is_some() {
            roots.push(own.clone());
            calls.push((None, id.index()));
        }
        references.entry(own.clone()).or_default().extend(callees.0.iter().map(|&at| symbols[at].clone()));
        calls.extend(callees.0.into_iter().map(|at| (Some(id.index()), at)));
    }
    let assigned = assign(&references, &roots);
    let part_of = |own: &walrus::Function| match own.kind {
        FunctionKind::Local(_) => assigned.get(&symbol(own)).copied().unwrap_or(BASE),
        _ => BASE,
    };
    let parts = Vec::from_iter(whole.funcs.iter().map(part_of));
    let mut slot_of: BTreeMap<_, _> = slots.iter().map(|(&slot, &at)| (at, slot)).collect();
    for (_, at) in calls.into_iter().filter(|&(from, at)| parts[at] != from.map_or(BASE, |own| parts[own])) {
        let next = slots.last_key_value().map_or(1, |(slot, _)| slot + 1);
        slots.insert(*slot_of.entry(at).or_insert(next), at);
    }
    let mut owners = BTreeMap::new();
    for (symbol, &part) in &assigned {
        let Symbol::Data(start, end) = **symbol else { continue };
        for address in start..end {
            owners.entry(address).and_modify(|own| *own = shared(*own, part)).or_insert(part);
        }
    }
    let layout = Layout { parts, slots, slot_of, owners };
    let part = |at: usize| Ok((PARTS[at].0, layout.cut(config.parse(bytes)?, at)?));
    (0..PARTS.len()).map(part).collect()
}

/// The function in each slot of the table.
fn table_of(module: &Module) -> Result<BTreeMap<i32, usize>> {
    let mut slots = BTreeMap::new();
    for segment in module.elements.iter() {
        let (ElementKind::Active { offset: ConstExpr::Value(Value::I32(first)), .. }, ElementItems::Functions(functions)) = (&segment.kind, &segment.items) else {
            bail!("the table is filled in an unknown way");
        };
        slots.extend((*first..).zip(functions.iter().map(FunctionId::index)));
    }
    Ok(slots)
}

/// Each function's part, the table in both directions, and the part of each byte of data.
struct Layout {
    parts: Vec<usize>,
    slots: BTreeMap<i32, usize>,
    slot_of: BTreeMap<usize, i32>,
    owners: BTreeMap<usize, usize>,
}

impl Layout {
    /// Takes all other parts out of a copy of the whole module.
    fn cut(&self, mut module: Module, part: usize) -> Result<Vec<u8>> {
        let table = module.tables.main_function_table()?.context("there is no table")?;
        let ids = Vec::from_iter(module.funcs.iter().map(walrus::Function::id));
        let sections = Vec::from_iter(module.customs.iter().map(|(id, _)| id));
        sections.into_iter().for_each(|id| drop(module.customs.delete(id)));
        share_state(&mut module, part == BASE);
        for (&at, &slot) in self.slot_of.iter().filter(|(at, _)| self.parts[**at] != part) {
            let ty = module.funcs.get(ids[at]).ty();
            // The base is always there, so its functions can be called directly.
            module.funcs.get_mut(ids[at]).kind = if self.parts[at] == BASE {
                let import = module.imports.add("slots", &slot.to_string(), ids[at]);
                FunctionKind::Import(ImportedFunction { import, ty })
            } else {
                let signature = module.types.get(ty).clone();
                let arguments = Vec::from_iter(signature.params().iter().map(|&ty| module.locals.add(ty)));
                let mut stub = FunctionBuilder::new(&mut module.types, signature.params(), signature.results());
                arguments.iter().for_each(|&argument| _ = stub.func_body().local_get(argument));
                stub.func_body().i32_const(slot).call_indirect(ty, table);
                FunctionKind::Local(stub.local_func(arguments))
            };
        }

        let entries = module.tables.get_mut(table);
        entries.initial = self.slots.last_key_value().map_or(0, |(&slot, _)| slot as u64 + 1);
        entries.maximum = Some(entries.initial);
        entries.elem_segments.drain().for_each(|segment| module.elements.delete(segment));
        let own = Vec::from_iter(self.slots.iter().filter(|(_, at)| self.parts[**at] == part));
        for run in own.chunk_by(|a, b| a.0 + 1 == *b.0) {
            let kind = ElementKind::Active { table, offset: ConstExpr::Value(Value::I32(*run[0].0)) };
            let functions = ElementItems::Functions(run.iter().map(|(_, at)| ids[**at]).collect());
            entries.elem_segments.insert(module.elements.add(kind, functions));
        }
        self.keep_data(&mut module, part)?;
        walrus::passes::gc::run(&mut module);
        Ok(module.emit_wasm())
    }

    /// Leaves only the part's own data, at the addresses that it had.
    fn keep_data(&self, module: &mut Module, part: usize) -> Result<()> {
        for id in Vec::from_iter(module.data.iter().map(walrus::Data::id)) {
            let (bytes, kind) = (module.data.get(id).value.clone(), &module.data.get(id).kind);
            let DataKind::Active { memory, offset: ConstExpr::Value(Value::I32(first)) } = *kind else {
                bail!("the memory is filled in an unknown way");
            };
            let segments = &mut module.memories.get_mut(memory).data_segments;
            segments.remove(&id);
            module.data.delete(id);
            // Padding goes with what comes before it. Anything else that has no owner is the base's.
            let mut owner = BASE;
            let owned = Vec::from_iter((first..).zip(bytes).map(|(address, byte)| {
                let otherwise = if byte == 0 { owner } else { BASE };
                owner = self.owners.get(&(address as usize)).copied().unwrap_or(otherwise);
                (owner, address, byte)
            }));
            for run in owned.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].0 == part) {
                let kind = DataKind::Active { memory, offset: ConstExpr::Value(Value::I32(run[0].1)) };
                segments.insert(module.data.add(kind, run.iter().map(|one| one.2).collect()));
            }
        }
        Ok(())
    }
}

/// The base exports its memory, tables and globals, and every other part imports them instead.
fn share_state(module: &mut Module, is_base: bool) {
    let Module { imports, exports, memories, tables, globals, .. } = module;
    if !is_base {
        Vec::from_iter(imports.iter().map(|one| one.id())).into_iter().for_each(|id| imports.delete(id));
        Vec::from_iter(exports.iter().map(|one| one.id())).into_iter().for_each(|id| exports.delete(id));
    }
    let mut share = |name: String, import: ImportKind, export: ExportItem| {
        is_base.then(|| exports.add(&name, export));
        (!is_base).then(|| imports.add("base", &name, import))
    };
    for memory in memories.iter_mut() {
        memory.import = share("heap".into(), memory.id().into(), memory.id().into());
    }
    for table in tables.iter_mut() {
        table.import = share(format!("table{}", table.id().index()), table.id().into(), table.id().into());
    }
    for id in Vec::from_iter(globals.iter().map(walrus::Global::id)) {
        if let Some(import) = share(format!("global{}", id.index()), id.into(), id.into()) {
            globals.get_mut(id).kind = GlobalKind::Import(import);
        }
    }
}
