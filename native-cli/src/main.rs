//! The `interloci` command.

mod analyze;
mod arguments;
mod benchmark;
mod checkpoint;
mod describe;
mod devices;
mod draft;
mod dry_run;
mod files;
mod ledger;
mod memory;
mod merge;
mod output;
mod progress;
mod shard;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use analyze::Order;
use arguments::{Analysing, Arguments, Command, Part, Running};
use clap::{CommandFactory, Parser};
use interloci::Request;
use interloci::options::OnePairOptions;
use interloci::power::SHIPPED;
use interloci::report::printable;

fn main() -> ExitCode {
    quiet_mesa();
    let done = match Arguments::parse().command {
        Command::TwoLomb(given) => analyse(given, Request::TwoLomb),
        Command::Scan(given) => analyse(given, Request::Scan),
        Command::Cart(given) => analyse(given, Request::Cart),
        Command::C50(given) => analyse(given, Request::C50),
        Command::Logic(given) => analyse(given, Request::Logic),
        Command::Forest(given) => analyse(given, Request::Forest),
        Command::Mdr(given) => analyse(given, Request::Mdr),
        Command::Apply(given) => analyse(given, Request::Apply),
        Command::Qc(given) => analyse(given, Request::Qc),
        Command::Ld(given) => analyse(given, Request::Ld),
        Command::Simulate(given) => analyse(given, Request::Simulate),
        Command::Demo { options, run, part } => {
            start(Order::new(Request::Demo(options), None), &run, &part)
        }
        Command::Pair(mut given) => match (given.input.words.pop(), given.input.words.pop()) {
            (Some(snp2), Some(snp1)) if !given.input.names().is_empty() => {
                analyse(given, |options| Request::Pair(OnePairOptions { snp1, snp2, ..options }))
            }
            _ => Err(interloci::Error::Usage("pair needs INPUT, SNP1 and SNP2".into()).into()),
        },
        Command::Power(mut given) => {
            let names_scenarios = |word: &mut String| {
                word.to_lowercase().ends_with(".toml")
                    || SHIPPED.iter().any(|(name, _)| name == word)
            };
            if given.options.scenarios.is_none() {
                given.options.scenarios = given.input.words.extract_if(.., names_scenarios).next();
            }
            analyse(given, Request::Power)
        }
        Command::Describe => describe::catalogue().and_then(|all| say(&format!("{all:#}"))),
        Command::Merge(options) => merge::run(&options),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "interloci", &mut script);
            say(&String::from_utf8_lossy(&script))
        }
        Command::Devices => devices::list(),
        Command::Benchmark(options) => benchmark::run(&options),
    };
    let Err(error) = done else { return ExitCode::SUCCESS };
    if error.is::<merge::AnotherStage>() {
        return ExitCode::from(3);
    }
    // The engine's own messages name their causes already.
    let own = error.chain().position(|cause| cause.is::<interloci::Error>());
    let causes = error.chain().take(own.map_or(usize::MAX, |at| at + 1));
    tell(&format!("error: {}", Vec::from_iter(causes.map(ToString::to_string)).join(": ")));
    match error.downcast_ref() {
        Some(interloci::Error::Usage(_)) => ExitCode::from(2),
        _ => ExitCode::FAILURE,
    }
}

fn analyse<Options: clap::Args>(
    given: Analysing<Options>,
    request: impl FnOnce(Options) -> Request,
) -> anyhow::Result<()> {
    start(Order::new(request(given.options), Some(given.input)), &given.run, &given.part)
}

fn start(order: Order, running: &Running, part: &Part) -> anyhow::Result<()> {
    match part {
        Part { list_inputs: true, .. } => order.inputs()?.iter().try_for_each(|name| say(name)),
        Part { dry_run: true, shard, .. } => dry_run::run(order, running, *shard),
        Part { shard: Some(one), from, .. } => shard::run(order, running, *one, from.as_deref()),
        Part { .. } => analyze::run(order, running),
    }
}

/// Sets a variable that most clusters lack, without which Mesa's drivers print a harmless "error".
#[expect(unsafe_code, reason = "the driver takes its settings only from the environment")]
fn quiet_mesa() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: `main` has started no thread yet that could be reading the environment.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", std::env::temp_dir()) };
    }
}

/// Prints a line on standard error. If that is full or closed, there is nowhere left to say so.
fn tell(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

/// Prints a line. A reader that has seen enough, such as `head`, is no failure.
fn say(text: &str) -> anyhow::Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
