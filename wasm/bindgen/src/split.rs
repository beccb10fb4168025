//! Cutting one WebAssembly module into parts that share its memory and its table of functions.
//!
//! A function that another part calls has a slot in the table, which its own part fills as it is
//! linked. A call that finds its slot empty first has the worker link that part.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::{Context, Result, bail};
use walrus::ir::{
    Call, Instr, InstrLocId, InstrSeq, Value, Visitor, VisitorMut, dfs_in_order, dfs_pre_order_mut,
};
use walrus::{
    ConstExpr, DataKind, ElementItems, ElementKind, ExportItem, FunctionBuilder, FunctionId,
    FunctionKind, GlobalKind, ImportKind, ImportedFunction, Module, ModuleConfig, RawCustomSection,
    TableId, ValType,
};

use crate::parts::{BASE, PARTS, PartSet, assign, holders};
use crate::references::{References, Symbol};
use crate::usage::{Usage, link_part};

/// A function of no more instructions is not worth a request, so it stays with all its callers.
const SMALL: u64 = 16;

#[derive(Default)]
struct Callees(BTreeSet<usize>);

impl Visitor<'_> for Callees {
    fn visit_function_id(&mut self, callee: &FunctionId) {
        self.0.insert(callee.index());
    }
}

/// Each part's name and its bytes. `references` are those from before the bindings were added.
pub fn split(
    bytes: &[u8],
    mut references: References,
    usage: &Usage,
    keeps_names: bool,
) -> Result<Vec<(&'static str, Vec<u8>)>> {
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
        references
            .entry(own.clone())
            .or_default()
            .extend(callees.0.iter().map(|&at| symbols[at].clone()));
        calls.extend(callees.0.into_iter().map(|at| (Some(id.index()), at)));
    }
    // The bindings rename what they export, and its data is listed under the name that it had.
    let named = BTreeSet::from_iter(&symbols);
    let is_renamed = |one: &&Symbol| matches!(one, Symbol::Function(_)) && !named.contains(one);
    roots.extend(references.keys().filter(is_renamed).cloned());
    let used = usage.iter().map(|(&at, &part)| (&symbols[at], part));
    let placed = used.chain(roots.iter().map(|root| (root, BASE))).collect();
    let large = whole.funcs.iter_local().filter(|(_, body)| body.size() > SMALL);
    let large = BTreeSet::from_iter(large.map(|(id, _)| &symbols[id.index()]).chain(&roots));
    let assigned = assign(&references, &placed, &large);
    let part_of = |own: &walrus::Function| match (&own.kind, assigned.get(&symbol(own))) {
        (FunctionKind::Local(_), Some(parts)) => parts.trailing_zeros() as usize,
        _ => BASE,
    };
    let parts = Vec::from_iter(whole.funcs.iter().map(part_of));
    let mut slot_of: BTreeMap<_, _> = slots.iter().map(|(&slot, &at)| (at, slot)).collect();
    let crossing =
        calls.into_iter().filter(|&(from, at)| parts[at] != from.map_or(BASE, |own| parts[own]));
    for at in crossing.map(|(_, at)| at).chain([link_part(&whole)?.index()]) {
        let next = slots.last_key_value().map_or(1, |(slot, _)| slot + 1);
        slots.insert(*slot_of.entry(at).or_insert(next), at);
    }
    let mut owners = BTreeMap::new();
    for (symbol, &parts) in &assigned {
        let Symbol::Data(start, end) = **symbol else { continue };
        (start..end).for_each(|address| *owners.entry(address).or_default() |= parts);
    }
    let build =
        format!("{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one((bytes, &parts)));
    let layout = Layout { parts, slots, slot_of, owners, build };
    let part = |at: usize| Ok((PARTS[at], layout.cut(config.parse(bytes)?, at)?));
    (0..PARTS.len()).map(part).collect()
}

/// The function in each slot of the table.
fn table_of(module: &Module) -> Result<BTreeMap<i32, usize>> {
    let mut slots = BTreeMap::new();
    for segment in module.elements.iter() {
        let (
            ElementKind::Active { offset: ConstExpr::Value(Value::I32(first)), .. },
            ElementItems::Functions(functions),
        ) = (&segment.kind, &segment.items)
        else {
            bail!("the table is filled in an unknown way");
        };
        slots.extend((*first..).zip(functions.iter().map(FunctionId::index)));
    }
    Ok(slots)
}

/// Each function's part, the table in both directions, and the parts of each byte of data.
struct Layout {
    parts: Vec<usize>,
    slots: BTreeMap<i32, usize>,
    slot_of: BTreeMap<usize, i32>,
    owners: BTreeMap<usize, PartSet>,
    /// The name by which parts import the base, so that those of another build cannot be linked.
    build: String,
}

impl Layout {
    /// Takes all other parts out of a copy of the whole module.
    fn cut(&self, mut module: Module, part: usize) -> Result<Vec<u8>> {
        let table = module.tables.main_function_table()?.context("there is no table")?;
        let ids = Vec::from_iter(module.funcs.iter().map(walrus::Function::id));
        let sections = Vec::from_iter(module.customs.iter().map(|(id, _)| id));
        sections.into_iter().for_each(|id| drop(module.customs.delete(id)));
        if part == BASE {
            module.customs.add(RawCustomSection { name: "parts".into(), data: self.directory() });
        }
        let link_part = link_part(&module)?;
        share_state(&mut module, &self.build, part == BASE);
        for (&at, &slot) in self.slot_of.iter().filter(|(at, _)| self.parts[**at] != part) {
            let ty = module.funcs.get(ids[at]).ty();
            // The base is always there, so its functions can be called directly.
            module.funcs.get_mut(ids[at]).kind = if self.parts[at] == BASE {
                let import = module.imports.add("slots", &slot.to_string(), ids[at]);
                FunctionKind::Import(ImportedFunction { import, ty })
            } else {
                let signature = module.types.get(ty).clone();
                let arguments =
                    Vec::from_iter(signature.params().iter().map(|&ty| module.locals.add(ty)));
                let mut stub = FunctionBuilder::new(
                    &mut module.types,
                    signature.params(),
                    signature.results(),
                );
                arguments.iter().for_each(|&argument| _ = stub.func_body().local_get(argument));
                stub.func_body().i32_const(slot).call_indirect(ty, table);
                FunctionKind::Local(stub.local_func(arguments))
            };
        }

        link_before_calls(&mut module, table, link_part);

        let entries = module.tables.get_mut(table);
        entries.initial = self.slots.last_key_value().map_or(0, |(&slot, _)| slot as u64 + 1);
        entries.maximum = Some(entries.initial);
        entries.elem_segments.drain().for_each(|segment| module.elements.delete(segment));
        let own = Vec::from_iter(self.slots.iter().filter(|(_, at)| self.parts[**at] == part));
        for run in own.chunk_by(|a, b| a.0 + 1 == *b.0) {
            let kind =
                ElementKind::Active { table, offset: ConstExpr::Value(Value::I32(*run[0].0)) };
            let functions = ElementItems::Functions(run.iter().map(|(_, at)| ids[**at]).collect());
            entries.elem_segments.insert(module.elements.add(kind, functions));
        }
        self.keep_data(&mut module, part)?;
        walrus::passes::gc::run(&mut module);
        Ok(module.emit_wasm())
    }

    /// Three lines: the build, the parts' names, and the number of the part that fills each slot.
    fn directory(&self) -> Vec<u8> {
        let last = self.slots.last_key_value().map_or(0, |(&slot, _)| slot);
        let parts = (0..=last).map(|slot| self.slots.get(&slot).map_or(BASE, |&at| self.parts[at]));
        let digits = String::from_iter(parts.filter_map(|part| char::from_digit(part as u32, 36)));
        format!("{}\n{}\n{digits}", self.build, PARTS.join(" ")).into_bytes()
    }

    /// Leaves only the part's own data, at the addresses that it had.
    fn keep_data(&self, module: &mut Module, part: usize) -> Result<()> {
        for id in Vec::from_iter(module.data.iter().map(walrus::Data::id)) {
            let walrus::Data { value, name, kind, .. } = module.data.get(id);
            let (bytes, name) = (value.clone(), name.clone());
            let DataKind::Active { memory, offset: ConstExpr::Value(Value::I32(first)) } = *kind
            else {
                bail!("the memory is filled in an unknown way");
            };
            let segments = &mut module.memories.get_mut(memory).data_segments;
            segments.remove(&id);
            module.data.delete(id);
            // A part that is linked late must not reset a variable, so only constants are repeated.
            // Padding goes with what comes before it, and whatever else has no owner is the base's.
            let (is_constant, mut owners) = (name.as_deref() == Some(".rodata"), 1 << BASE);
            let owned = Vec::from_iter((first..).zip(bytes).map(|(address, byte)| {
                let known = self.owners.get(&(address as usize)).filter(|_| is_constant);
                owners = known.copied().unwrap_or(if byte == 0 { owners } else { 1 << BASE });
                (holders(owners) >> part & 1 == 1, address, byte)
            }));
            for run in owned.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].0) {
                let kind =
                    DataKind::Active { memory, offset: ConstExpr::Value(Value::I32(run[0].1)) };
                segments.insert(module.data.add(kind, run.iter().map(|one| one.2).collect()));
            }
        }
        Ok(())
    }
}

/// Makes every call through the table check its slot first, and call `link_part` if that is empty.
fn link_before_calls(module: &mut Module, table: TableId, link_part: FunctionId) {
    struct Guard(FunctionId);
    impl VisitorMut for Guard {
        fn start_instr_seq_mut(&mut self, block: &mut InstrSeq) {
            for step in std::mem::take(&mut block.instrs) {
                if matches!(step.0, Instr::CallIndirect(_) | Instr::ReturnCallIndirect(_)) {
                    block.instrs.push((Call { func: self.0 }.into(), InstrLocId::default()));
                }
                block.instrs.push(step);
            }
        }
    }
    let slot = module.locals.add(ValType::I32);
    let mut check = FunctionBuilder::new(&mut module.types, &[ValType::I32], &[ValType::I32]);
    let mut body = check.func_body();
    body.local_get(slot).table_get(table).ref_is_null();
    body.if_else(None, |empty| _ = empty.local_get(slot).call(link_part), |_| ()).local_get(slot);
    let mut guard = Guard(check.finish(vec![slot], &mut module.funcs));
    for (_, body) in module.funcs.iter_local_mut() {
        dfs_pre_order_mut(&mut guard, body, body.entry_block());
    }
}

/// The base exports its memory, tables and globals, and every other part imports them instead.
fn share_state(module: &mut Module, build: &str, is_base: bool) {
    let Module { imports, exports, memories, tables, globals, .. } = module;
    if !is_base {
        Vec::from_iter(imports.iter().map(|one| one.id()))
            .into_iter()
            .for_each(|id| imports.delete(id));
        Vec::from_iter(exports.iter().map(|one| one.id()))
            .into_iter()
            .for_each(|id| exports.delete(id));
    }
    let mut share = |name: String, import: ImportKind, export: ExportItem| {
        is_base.then(|| exports.add(&name, export));
        (!is_base).then(|| imports.add(build, &name, import))
    };
    for memory in memories.iter_mut() {
        memory.import = share("heap".into(), memory.id().into(), memory.id().into());
    }
    for table in tables.iter_mut() {
        table.import =
            share(format!("table{}", table.id().index()), table.id().into(), table.id().into());
    }
    for id in Vec::from_iter(globals.iter().map(walrus::Global::id)) {
        if let Some(import) = share(format!("global{}", id.index()), id.into(), id.into()) {
            globals.get_mut(id).kind = GlobalKind::Import(import);
        }
    }
}
