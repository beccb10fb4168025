//! The `interloci` command.

mod analyze;
mod arguments;
mod benchmark;
mod devices;
mod memory;
mod output;
mod progress;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;
use interloci::Request;
use interloci::options::OnePairOptions;
use interloci::power::SHIPPED;
use interloci::report::printable;

use arguments::{Arguments, Command};

fn main() -> ExitCode {
    quiet_mesa();
    let done = match Arguments::parse().command {
        Command::TwoLomb { input, options, run } => {
            analyze::run(Request::TwoLomb(options), Some(input), &run)
        }
        Command::Scan { input, options, run } => {
            analyze::run(Request::Scan(options), Some(input), &run)
        }
        Command::Qc { input, options, run } => {
            analyze::run(Request::Qc(options), Some(input), &run)
        }
        Command::Ld { input, options, run } => {
            analyze::run(Request::Ld(options), Some(input), &run)
        }
        Command::Demo { options, run } => analyze::run(Request::Demo(options), None, &run),
        Command::Pair { mut input, options, run } => match (input.words.pop(), input.words.pop()) {
            (Some(snp2), Some(snp1)) if !input.names().is_empty() => analyze::run(
                Request::Pair(OnePairOptions { snp1, snp2, ..options }),
                Some(input),
                &run,
            ),
            _ => Err(interloci::Error::Usage("pair needs INPUT, SNP1 and SNP2".into()).into()),
        },
        Command::Simulate { input, options, run } => {
            analyze::run(Request::Simulate(options), Some(input), &run)
        }
        Command::Power { mut input, mut options, run } => {
            let names_scenarios = |word: &mut String| {
                word.ends_with(".toml") || SHIPPED.iter().any(|(name, _)| name == word)
            };
            options.scenarios =
                options.scenarios.or_else(|| input.words.extract_if(.., names_scenarios).next());
            analyze::run(Request::Power(options), Some(input), &run)
        }
        Command::Devices => devices::list(),
        Command::Benchmark(options) => benchmark::run(&options),
    };
    let Err(error) = done else { return ExitCode::SUCCESS };
    eprintln!("error: {}", printable(&format!("{error:#}")));
    match error.downcast_ref() {
        Some(interloci::Error::Usage(_)) => ExitCode::from(2),
        _ => ExitCode::FAILURE,
    }
}

/// Without this variable, as on most clusters, Mesa's drivers print a harmless "error".
#[expect(unsafe_code, reason = "the driver takes its settings only from the environment")]
fn quiet_mesa() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: `main` has started no thread yet that could be reading the environment.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", std::env::temp_dir()) };
    }
}

/// Prints a line. A reader that has seen enough, such as `head`, is no failure.
fn say(text: &str) -> anyhow::Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
