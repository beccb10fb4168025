//! The commands and their flags as data, so that the browser's forms need no list of their own.

use std::any::TypeId;

use anyhow::{Error, Result};
use clap::{Arg, ArgAction, Command, CommandFactory};
use interloci::methods::Pattern;
use interloci::power::SHIPPED;
use interloci::simulate::{Cause, Simulation};
use serde_json::{Value, json};

use crate::arguments::Arguments;

/// The flags that the forms omit: those about the terminal, and other spellings of INPUT.
const LEFT_OUT: [&str; 14] = [
    "help",
    "overwrite",
    "list-inputs",
    "gpus",
    "out",
    "quiet",
    "memory",
    "checkpoint-every",
    "shard",
    "from",
    "dry-run",
    "bfile",
    "pfile",
    "vcf",
];

/// The models that the lab starts from. It shows them before the engine is loaded.
const STARTING_MODELS: [&str; 5] = ["pure2", "odds1", "odds2", "odds3", "odds4"];

pub fn catalogue() -> Result<Value> {
    let mut program = Arguments::command();
    program.build();
    let has_input =
        |command: &&Command| command.get_positionals().any(|word| word.get_id() == "words");
    let analyses = program.get_subcommands().filter(has_input);
    // Most flags belong to many commands, so a command names its own by their places in one list.
    let mut flags = Vec::new();
    let mut place = |flag: Value| {
        flags.iter().position(|known| *known == flag).unwrap_or_else(|| {
            flags.push(flag);
            flags.len() - 1
        })
    };
    let command = |command: &Command| {
        let own: Vec<_> = command.get_arguments().filter_map(flag).map(&mut place).collect();
        json!({ "name": command.get_name(), "about": command.get_about().map(ToString::to_string), "flags": own })
    };
    let commands: Vec<_> = analyses.map(command).collect();
    let class = |class: Pattern| {
        let members = (0..512).filter(|&bits| Pattern(bits).class() == class).count();
        (members > 0)
            .then(|| json!({ "bits": class.0, "name": class.class_name(), "members": members }))
    };
    Ok(json!({
        "models": STARTING_MODELS.map(causes).into_iter().collect::<Result<Vec<_>>>()?.concat(),
        "commands": commands,
        "flags": flags,
        "scenarios": SHIPPED.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        "patterns": (0..512).map(Pattern).filter_map(class).collect::<Vec<_>>(),
    }))
}

fn causes(model: &str) -> Result<Vec<Cause>> {
    let model = vec![model.parse().map_err(Error::msg)?];
    Ok(Simulation { model, snps: 2, ..Simulation::default() }.generate(1)?.1)
}

fn flag(flag: &Arg) -> Option<Value> {
    let name = flag.get_long().filter(|name| !LEFT_OUT.contains(name) && !flag.is_hide_set())?;
    let values = flag.get_value_names().unwrap_or_default().iter().map(|name| name.as_str());
    let hint = values.collect::<Vec<_>>().join(" ");
    let is_of = |kind: TypeId| flag.get_value_parser().type_id() == kind;
    let choices: Vec<_> =
        flag.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    let kind = match flag.get_action() {
        ArgAction::SetTrue => "switch",
        _ if flag.get_num_args().is_some_and(|count| count.min_values() > 1) => "words",
        _ if flag.get_value_delimiter().is_some() => "list",
        _ if hint.starts_with("FILE") => "file",
        ArgAction::Append => "repeated",
        _ if is_of(TypeId::of::<f64>()) => "number",
        _ if is_of(TypeId::of::<u32>()) || is_of(TypeId::of::<u64>()) => "whole",
        _ => "text",
    };
    let defaults: Vec<_> =
        flag.get_default_values().iter().map(|value| value.to_string_lossy()).collect();
    Some(json!({
        "name": name,
        "kind": kind,
        "hint": hint,
        "help": flag.get_help().map(ToString::to_string),
        "heading": flag.get_help_heading().and_then(|heading| heading.split(',').next()),
        "choices": choices,
        "usual": defaults.join(","),
    }))
}
