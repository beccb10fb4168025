//! From flags and a TOML file to the scenarios and methods of a power study.

use std::collections::BTreeMap;

use interloci_core::error::require;
use interloci_core::options::settings;
use interloci_core::random::{self, Purpose};
use interloci_core::simulate::{Confounders, Model, Quantitative, Simulation};
use interloci_formats::{FileLimits, Files, read_penetrance, read_text};
use rand::Rng;
use serde_json::{Map, Value};

use super::PowerOptions;
use super::method::Method;
use crate::options::Rules;
use crate::{Error, Result};

macro_rules! shipped {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../scenarios/", $name, ".toml")))),*] };
}

/// The papers' scenario files, by name.
pub const SHIPPED: &[(&str, &str)] = shipped![
    "2lomb-table2",
    "2lomb-table3",
    "2lomb-table3-large",
    "compositional-1",
    "compositional-2",
    "compositional-3",
    "2lomb-figure1",
    "2lomb-figure2",
    "trees-tables"
];

const MAX_STUDIES: usize = 10_000_000;
/// The keys of a file that belong to the whole power study.
const STUDY_KEYS: [&str; 6] = ["methods", "rules", "alpha", "replicates", "calibrate", "proxyR2"];

type Fields = Map<String, Value>;

#[derive(Clone, Debug)]
pub(crate) struct PowerPlan {
    pub(super) scenarios: Vec<Scenario>,
    pub(super) methods: Vec<Method>,
    pub(super) options: PowerOptions,
}

impl PowerPlan {
    /// Everything that the power study's results depend on.
    pub(crate) fn essence(&self) -> impl serde::Serialize {
        let PowerOptions { seed, replicates, calibrate, proxy_r2, target_power, .. } = self.options;
        let scenarios: Vec<_> = self.scenarios.iter().map(Scenario::as_json).collect();
        let methods: Vec<_> = self.methods.iter().map(|method| method.name.clone()).collect();
        (scenarios, methods, seed, replicates, calibrate, proxy_r2, target_power)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    pub name: String,
    pub simulation: Simulation,
    /// The power that a paper gives, by method.
    pub paper: BTreeMap<String, f64>,
}

fn in_words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(in_words).collect::<Vec<_>>().join("+"),
        other => other.to_string(),
    }
}

impl PowerPlan {
    pub fn read(mut options: PowerOptions, files: &dyn Files, has_genotypes: bool) -> Result<Self> {
        read_penetrance(&mut options.simulation, files)?;
        let (mut shared, mut tables) = (Fields::new(), vec![Fields::new()]);
        let file = options.scenarios.clone().unwrap_or_default();
        let fault = |cause: String| {
            if file.is_empty() { Error::Usage(cause) } else { Error::format(&file, cause) }
        };
        if !file.is_empty() {
            shared = read_toml(&file, files)?;
            if let Some(listed) = shared.remove("scenario") {
                let listed: Vec<Fields> = serde_json::from_value(listed)
                    .map_err(|_| fault("each scenario starts with [[scenario]]".into()))?;
                tables = listed.into_iter().map(in_camel_case).collect();
            }
            // A flag overrules the file.
            let mut all = settings::fields(&options);
            for (key, value) in STUDY_KEYS.iter().filter_map(|&key| shared.remove_entry(key)) {
                if all[&key].is_null() || all[&key] == Value::Array(Vec::new()) {
                    all[&key] = value;
                }
            }
            options = settings::parse(all).map_err(fault)?;
            options.validate()?;
        }
        let usual = settings::fields(&Simulation::default());
        let mut flags = settings::fields(&options.simulation);
        flags.retain(|key, value| usual[key] != *value);
        flags.entry("model").and_modify(|models| *models = in_words(models).into());
        for axis in &options.vary {
            let (key, values) = axis
                .split_once('=')
                .ok_or_else(|| Error::Usage("--vary is written as samples=800,1600".into()))?;
            flags.insert(settings::key(key), values.split(',').map(settings::value).collect());
        }

        let mut scenarios: Vec<Scenario> = Vec::new();
        for table in tables {
            let is_overruled =
                flags.keys().any(|key| table.contains_key(key) || shared.contains_key(key));
            let mut fields: Fields =
                shared.clone().into_iter().chain(table).chain(flags.clone()).collect();
            let paper: BTreeMap<_, _> = match fields.remove("paper") {
                Some(paper) if !is_overruled => serde_json::from_value(paper)
                    .map_err(|_| fault("paper gives a power for each method's name".into()))?,
                _ => BTreeMap::new(),
            };
            for fields in grid(fields).map_err(fault)? {
                let scenario = Scenario::new(fields, paper.clone()).map_err(fault)?;
                scenario.check(has_genotypes, options.target_power.is_some())?;
                let mut recent = scenarios.iter().rev().take(1000);
                if !recent.any(|earlier| earlier.simulation == scenario.simulation) {
                    scenarios.push(scenario);
                }
            }
        }
        require(!scenarios.is_empty(), "there is no scenario")?;
        let studies = scenarios.len().saturating_mul(options.replicates() as usize);
        require(studies <= MAX_STUDIES, "a power study has at most 10000000 studies")?;

        let is_quantitative = scenarios[0].simulation.is_quantitative();
        let usual = [if is_quantitative { "interaction" } else { "2lomb" }.to_owned()];
        let is_published = options.rules == Some(Rules::Published);
        let mut shared = Vec::from_iter(is_published.then(|| ("rules", "published".into())));
        shared.extend(options.alpha.map(|alpha| ("alpha", alpha.to_string())));
        let mut methods: Vec<Method> = Vec::new();
        for name in if options.methods.is_empty() { &usual[..] } else { &options.methods } {
            let method = Method::parse(name, &shared)?;
            if methods.iter().all(|earlier| earlier.name != method.name) {
                methods.push(method);
            }
        }
        Ok(Self { scenarios, methods, options })
    }
}

fn in_camel_case(fields: Fields) -> Fields {
    fields.into_iter().map(|(key, value)| (settings::key(&key), value)).collect()
}

#[inline(never)]
fn read_toml(file: &str, files: &dyn Files) -> Result<Fields> {
    let text = match SHIPPED.iter().find(|(name, _)| *name == file) {
        Some((_, text)) => text.to_string(),
        None if files.open(file).is_err() && !file.contains('.') => {
            let names = SHIPPED.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
            return Err(Error::Usage(format!("{file} is neither a file nor one of {}", names)));
        }
        None => read_text(files, file, FileLimits::SETTINGS, &Default::default())?,
    };
    toml::from_str(&text).map(in_camel_case).map_err(|cause| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Error::at_line(file, before.matches('\n').count() + 1, cause.message())
    })
}

/// Every combination of the values of the fields that are lists.
fn grid(fields: Fields) -> Result<Vec<Fields>, String> {
    let mut all = vec![Fields::new()];
    for (key, value) in fields {
        let values = if let Value::Array(values) = value { values } else { vec![value] };
        if all.len() * values.len() > 100_000 {
            return Err("a grid has at most 100000 scenarios".into());
        }
        let with = |fields: &Fields, value: &Value| {
            fields.clone().into_iter().chain([(key.clone(), value.clone())]).collect()
        };
        all =
            all.iter().flat_map(|fields| values.iter().map(|value| with(fields, value))).collect();
    }
    Ok(all)
}

impl Scenario {
    fn new(fields: Fields, paper: BTreeMap<String, f64>) -> Result<Self, String> {
        let simulation: Simulation = settings::parse(fields)?;
        let usual = settings::fields(&Simulation::default());
        let mut fields = settings::fields(&simulation);
        let model =
            fields.remove("model").map(|model| in_words(&model)).filter(|name| !name.is_empty());
        let changed = fields.iter().filter(|(key, value)| {
            usual[*key] != **value && !["snps", "samples"].contains(&key.as_str())
        });
        let changed = changed.map(|(key, value)| format!(" {key}={}", in_words(value)));
        let name = model.unwrap_or("null".into()) + &changed.collect::<String>();
        Ok(Self { name, simulation, paper })
    }

    /// Fails now if a replicate would.
    fn check(&self, has_genotypes: bool, is_searched: bool) -> Result<()> {
        let simulation = &self.simulation;
        simulation.validate()?;
        require(
            simulation.penetrance.is_none(),
            "in a scenario, give a table as model = \"table:P,P,…\"",
        )?;
        require(
            !(is_searched && has_genotypes),
            "--target-power cannot go with genotypes as input, whose samples are fixed",
        )?;
        if has_genotypes {
            simulation.confounders.validate_for_input()?;
        }
        let has_cause = simulation.model.iter().any(|model| model.loci() > 0 && !model.is_noise());
        require(has_cause || !is_searched, "--target-power needs a --model with a cause")?;
        let untyped = simulation.confounders.untyped;
        let loci = simulation.model.iter().map(Model::loci).sum::<usize>() as u32;
        let loci = loci + 2 * u32::from(untyped);
        let snps = if has_genotypes { loci } else { simulation.snps.min(loci) }.max(2);
        Simulation {
            snps,
            samples: 2,
            cases: None,
            generations: 0,
            prune: None,
            confounders: Confounders { untyped, ..Confounders::default() },
            ..simulation.clone()
        }
        .generate(1)
        .map(drop)
    }

    /// The simulation as JSON, since its parsers need a self-describing format and a unit's is not.
    /// Confounders that are not asked for are left out, since saved work is matched by this text.
    pub fn as_json(&self) -> String {
        let absent = settings::fields(&Confounders::default());
        let mut fields = settings::fields(&self.simulation);
        fields.retain(|key, value| absent.get(key) != Some(value));
        Value::from(fields).to_string()
    }

    /// A replicate's seed. It follows from what the scenario is, not from its place among others.
    pub fn seed(&self, seed: u64, replicate: u32) -> u64 {
        let Simulation { snps, samples, .. } = self.simulation;
        let text = format!("{} {snps} {samples}", self.name);
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = text.bytes().fold(seed, mix);
        // JavaScript holds whole numbers exactly up to 2⁵³.
        random::stream(hash, Purpose::Replicate, replicate.into()).next_u64() >> 16
    }

    pub fn with_samples(&self, samples: u32) -> Self {
        let Simulation { cases, samples: before, .. } = self.simulation;
        let scaled = |cases| (u64::from(cases) * u64::from(samples) / u64::from(before)) as u32;
        let cases = cases.map(|cases| scaled(cases).max(1));
        let simulation = Simulation { samples, cases, ..self.simulation.clone() };
        Self { name: self.name.clone(), simulation, paper: BTreeMap::new() }
    }

    pub fn without_causes(&self) -> Self {
        let noise = Quantitative::ALL.map(Model::Quantitative).into_iter().filter(Model::is_noise);
        let model = noise.filter(|_| self.simulation.is_quantitative()).collect();
        let simulation = Simulation {
            model,
            ratio: None,
            prevalence: None,
            heritability: None,
            causal_maf: None,
            confounders: Confounders { untyped: false, ..self.simulation.confounders },
            ..self.simulation.clone()
        };
        Self { name: "calibration".into(), simulation, paper: BTreeMap::new() }
    }
}
