//! The engine's imports point one way, in the order that docs/architecture.md draws.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{Item, UseTree, Visibility};

/// A module's path, from its crate's name on.
type Module = Vec<String>;

const CRATES: [(&str, &str); 3] = [
    ("interloci_core", "engine/core/src"),
    ("interloci_formats", "engine/formats/src"),
    ("interloci", "engine/src"),
];

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

#[derive(Default)]
struct Source {
    /// Every path that it imports or names in its code, as it is written.
    named: Vec<Module>,
    /// The names that it passes on, each with its path.
    exports: BTreeMap<String, Module>,
    types: Vec<String>,
}

fn flatten(tree: &UseTree, prefix: &[String]) -> Vec<Module> {
    let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
    match tree {
        UseTree::Path(path) => flatten(&path.tree, &with(&path.ident)),
        UseTree::Name(name) if name.ident != "self" => vec![with(&name.ident)],
        UseTree::Rename(rename) => vec![with(&rename.ident)],
        UseTree::Group(group) => group.items.iter().flat_map(|one| flatten(one, prefix)).collect(),
        UseTree::Name(_) | UseTree::Glob(_) => vec![prefix.to_vec()],
    }
}

impl Visit<'_> for Source {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Use(used) if matches!(used.vis, Visibility::Inherited) => {
                self.named.extend(flatten(&used.tree, &[]))
            }
            Item::Use(used) => self.exports.extend(
                flatten(&used.tree, &[])
                    .into_iter()
                    .map(|path| (path[path.len() - 1].clone(), path)),
            ),
            // A module that is written in place has tests, or only passes names on.
            Item::Mod(_) => return,
            Item::Struct(syn::ItemStruct { ident, .. })
            | Item::Enum(syn::ItemEnum { ident, .. })
            | Item::Type(syn::ItemType { ident, .. }) => self.types.push(ident.to_string()),
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.named.push(path.segments.iter().map(|one| one.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }
}

fn read(folder: &Path, module: &[String], all: &mut BTreeMap<Module, Source>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let own = if name == "lib" { module.to_vec() } else { [module, &[name]].concat() };
        if path.is_dir() {
            read(&path, &own, all);
        } else if path.extension().unwrap() == "rs" && !path.ends_with("tests.rs") {
            let file = syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap();
            all.entry(own).or_default().visit_file(&file);
        }
    }
}

fn sources() -> BTreeMap<Module, Source> {
    let mut all = BTreeMap::new();
    CRATES
        .iter()
        .for_each(|(name, at)| read(&repository().join(at), &[name.to_string()], &mut all));
    all
}

/// The file that defines what `path` names in the module `from`, unless a library does.
fn resolve(all: &BTreeMap<Module, Source>, from: &Module, path: &[String]) -> Option<Module> {
    let mut module = from.clone();
    for (at, name) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => module.truncate(1),
            "super" => drop(module.pop()),
            _ if all.contains_key(&child) => module = child,
            _ if at == 0 => module = all.get_key_value(&path[..1])?.0.clone(),
            _ => match all[&module].exports.get(name) {
                Some(further) => return resolve(all, &module, further),
                None => break,
            },
        }
    }
    Some(module)
}

fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let all = sources();
    let of = |(module, source): (&Module, &Source)| {
        let used = source.named.iter().filter_map(|path| resolve(&all, module, path));
        (module.clone(), used.filter(|other| other != module).collect())
    };
    all.iter().map(of).collect()
}

#[test]
fn no_files_import_each_other_in_a_ring() {
    let mut left = imports();
    assert!(left.values().map(BTreeSet::len).sum::<usize>() > 1000, "the imports were not found");
    // Files that import nothing more, or that nothing imports, cannot be in a ring.
    loop {
        let (before, imported) =
            (left.clone(), BTreeSet::from_iter(left.values().flatten().cloned()));
        left.retain(|module, used| {
            imported.contains(module) && used.iter().any(|other| before.contains_key(other))
        });
        if left.len() == before.len() {
            break;
        }
    }
    assert_eq!(Vec::from_iter(left.keys().map(|module| module.join("::"))), [""; 0]);
}

#[test]
fn each_layer_imports_only_those_that_the_manual_draws_below_it() {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let drawing = page.split("## The engine's layers").nth(1).unwrap().split("```").nth(1).unwrap();
    // A crate's line starts with its name, and each line after it with some of its layers.
    let (mut heights, mut owner) = (BTreeMap::new(), String::new());
    for (height, line) in drawing.lines().rev().collect::<Vec<_>>().into_iter().enumerate().rev() {
        for word in line.split_whitespace().take_while(|word| word.ends_with(['/', ':'])) {
            match word.strip_suffix(':') {
                Some(name) => owner = name.replace('-', "_"),
                None => drop(heights.insert(vec![owner.clone(), word.replace('/', "")], height)),
            }
        }
    }
    let is_layered = |module: &Module| module.len() > 1 && module[0] != "interloci_formats";
    let imports = imports();
    let layers = imports.keys().filter(|one| is_layered(one)).map(|one| one[..2].to_vec());
    assert_eq!(BTreeSet::from_iter(layers), heights.keys().cloned().collect());
    for (module, used) in imports.iter().filter(|(module, _)| is_layered(module)) {
        for other in used.iter().filter(|other| is_layered(other) && other[..2] != module[..2]) {
            assert!(heights[&other[..2]] < heights[&module[..2]], "{module:?} imports {other:?}");
        }
    }
}

#[test]
fn no_two_types_share_a_name() {
    let mut owners = BTreeMap::new();
    for (module, source) in sources() {
        for name in source.types {
            assert_eq!(owners.insert(name.clone(), module.clone()), None, "{name} in {module:?}");
        }
    }
}
