//! Which functions and data refer to which, from the relocations that the linker left.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Context, Result};
use wasmparser::{
    DataKind, KnownCustom, Linking, Operator, Parser, Payload, RelocationType, SymbolInfo,
};

/// A function by its mangled name, or a piece of data by its first and its end address.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symbol {
    Function(String),
    Data(usize, usize),
}

pub type References = BTreeMap<Symbol, BTreeSet<Symbol>>;

/// The references of a module that was linked with `--emit-relocs`.
pub fn references(bytes: &[u8]) -> Result<References> {
    let (mut sections, mut bodies, mut segments) = (Vec::new(), Vec::new(), Vec::new());
    let (mut listed, mut relocations, mut imports) = (Vec::new(), Vec::new(), 0);
    for payload in Parser::new(0).parse_all(bytes) {
        let payload = payload?;
        sections.extend(payload.as_section().map(|(_, range)| range.start));
        match payload {
            Payload::ImportSection(section) => imports = section.into_imports().count(),
            Payload::CodeSectionEntry(body) => bodies.push(body.range()),
            Payload::DataSection(section) => {
                for segment in section {
                    let segment = segment?;
                    if let DataKind::Active { offset_expr, .. } = segment.kind
                        && let Operator::I32Const { value } =
                            offset_expr.get_operators_reader().read()?
                    {
                        segments.push((value as usize, segment.range.end - segment.data.len()));
                    }
                }
            }
            Payload::CustomSection(section) => match section.as_known() {
                KnownCustom::Reloc(section) => relocations.push(section),
                KnownCustom::Linking(section) => {
                    for subsection in section {
                        if let Linking::SymbolTable(table) = subsection? {
                            listed = table.into_iter().collect::<Result<_, _>>()?;
                        }
                    }
                }
                _ => {}
            },
            _ => {}
        }
    }

    // Each symbol, with the bytes of the file that it takes.
    let mut names = BTreeMap::new();
    let located = |info: &SymbolInfo| -> Option<(Symbol, Range<usize>)> {
        match *info {
            SymbolInfo::Func { index, name, .. } => {
                let body = bodies.get((index as usize).checked_sub(imports)?)?;
                // A function that stands for several alike has each of their names.
                let name: &String = names.entry(index).or_insert(name?.to_owned());
                Some((Symbol::Function(name.clone()), body.clone()))
            }
            SymbolInfo::Data { symbol: Some(data), .. } => {
                let (offset, size) = (data.offset as usize, data.size as usize);
                let (address, start) = segments.get(data.index as usize)?;
                Some((
                    Symbol::Data(address + offset, address + offset + size),
                    start + offset..start + offset + size,
                ))
            }
            _ => None,
        }
    };
    let symbols: Vec<_> = listed.iter().map(located).collect();
    let mut targets = BTreeSet::new();
    for section in relocations {
        let start = sections[section.section_index() as usize];
        for entry in section.entries() {
            let entry = entry?;
            if entry.ty != RelocationType::TypeIndexLeb {
                targets.insert((start + entry.offset as usize, entry.index as usize));
            }
        }
    }
    targets.first().context("the module has no relocations")?;
    let mut all = References::new();
    for (symbol, place) in symbols.iter().flatten() {
        let own = targets.range((place.start, 0)..(place.end, 0));
        let own = own.filter_map(|&(_, target)| Some(symbols[target].as_ref()?.0.clone()));
        all.entry(symbol.clone()).or_default().extend(own);
    }
    Ok(all)
}
