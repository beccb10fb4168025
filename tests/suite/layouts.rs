//! One study's trait and covariate, written in thousands of layouts. None may give another result.

use interloci::options::InputOptions;
use interloci::study::{Covariate, Phenotype, Status, Trait};
use interloci_tests::exports::read_with;
use interloci_tests::register::{Person, Register, SAMPLES};
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

const ID_NAMES: [&str; 10] =
    ["IID", "#IID", "ID", "id", "Sample ID", "Taxa", "eid", "animal_no", "tag", "Hybrid"];

type Cell = Box<dyn Fn(usize, &Person) -> String>;

/// A file with one column of values, and the name by which that is asked for.
fn layout(
    rng: &mut ChaCha8Rng,
    register: &Register,
    name: &str,
    value: fn(&Person) -> usize,
) -> (String, String) {
    let id = || -> Cell { Box::new(|_, one| one.id.clone()) };
    let mut columns: Vec<(&str, Cell)> = vec![
        (*ID_NAMES.choose(rng).unwrap(), id()),
        (name, Box::new(move |_, one| value(one).to_string())),
    ];
    let decoys: [(&str, Cell); 4] = [
        (["plot", "pen", "Line"].choose(rng).unwrap(), Box::new(|_, one| one.plot.to_string())),
        ("sex", Box::new(|_, one| (1 + one.plot % 2).to_string())),
        ("height", Box::new(|_, one| format!("1.{}", 500 + one.plot))),
        ("note", Box::new(|_, one| ["fine", "late"][one.age % 2].into())),
    ];
    columns.extend(decoys.into_iter().filter(|_| rng.random_bool(0.3)));
    let has_header = rng.random_bool(0.8);
    // Without a header, only PLINK's order has a meaning.
    columns[usize::from(!has_header)..].shuffle(rng);
    let place = columns.iter().position(|column| column.0 == name).unwrap();
    let asked = if has_header { name.to_owned() } else { format!("PHENO{place}") };
    let has_families = rng.random_bool(0.2);
    if has_families {
        columns.insert(0, ("FID", id()));
    }
    let first_number = rng.random_range(0..2);
    let mut titles: Vec<_> = columns.iter().map(|column| column.0).collect();
    if rng.random_bool(0.4) && (has_header || !has_families) {
        columns.insert(0, ("", Box::new(move |at, _| (at + first_number).to_string())));
        titles.splice(
            ..0,
            [Some(""), Some("X"), Some("Unnamed: 0"), None].choose(rng).copied().unwrap(),
        );
    }

    let mut people = register.0.clone();
    match rng.random_range(0..3) {
        0 => people.shuffle(rng),
        1 => people.sort_by_key(|one| (one.id.len(), one.id.clone())),
        _ => {}
    }
    // Rows of samples that were never genotyped.
    for number in SAMPLES + 1..SAMPLES + *[0, 0, 4, 100].choose(rng).unwrap() {
        let id = if people[0].id.starts_with('S') {
            format!("S{number:03}")
        } else {
            number.to_string()
        };
        let stranger = Person { id, plot: number, ..people.choose(rng).unwrap().clone() };
        people.insert(rng.random_range(0..=people.len()), stranger);
    }
    let (separator, end) =
        (*[",", ";", "\t", " "].choose(rng).unwrap(), *["\n", "\r\n"].choose(rng).unwrap());
    let is_quoted = separator == " " || rng.random_bool(0.3);
    let line = |cells: Vec<String>| {
        let quoted = |cell: &String| {
            if is_quoted && cell.parse::<f64>().is_err() {
                format!("\"{cell}\"")
            } else {
                cell.clone()
            }
        };
        cells.iter().map(quoted).collect::<Vec<_>>().join(separator) + end
    };
    let header = has_header.then(|| line(titles.iter().map(|&title| title.to_owned()).collect()));
    let rows = people
        .iter()
        .enumerate()
        .map(|(at, one)| line(columns.iter().map(|(_, cell)| cell(at, one)).collect()));
    (header.into_iter().chain(rows).collect(), asked)
}

#[test]
fn every_layout_gives_the_tidy_result_or_a_refusal() {
    const RUNS: u64 = 4000;
    let registers = [true, false].map(Register::new);
    let (mut refusals, mut misread) = ([0; 2], Vec::new());
    for seed in 0..RUNS {
        let (rng, kind) = (&mut ChaCha8Rng::seed_from_u64(seed), seed as usize % 2);
        let register = &registers[kind];
        let (traits, of_trait) = layout(rng, register, "status", |one| one.status);
        let (covariates, of_covariate) = layout(rng, register, "weight", |one| one.age);
        let mut files = match rng.random_bool(0.5) {
            true => vec![("s.vcf", register.vcf("GT", ["0/0", "0/1", "1/1"]))],
            false => vec![
                ("s.tped", format!("1 rs1 0 1{}\n", " A C".repeat(SAMPLES))),
                ("s.tfam", register.file("", "{id} {id} 0 0 0 -9")),
            ],
        };
        files.extend([("traits", traits), ("covariates", covariates)]);
        let mut options = InputOptions::default();
        (options.traits.pheno, options.traits.pheno_name) = (Some("traits".into()), Some(of_trait));
        (options.traits.covar, options.traits.covar_name) =
            (vec!["covariates".into()], vec![of_covariate]);
        let memory = files
            .iter()
            .map(|(name, text)| (name.to_string(), text.clone().into_bytes()))
            .collect();
        let Ok(study) = read_with(&memory, &options) else {
            refusals[kind] += 1;
            continue;
        };
        let Phenotype { values, covariates, .. } = study.phenotype();
        let statuses =
            register.0.iter().map(|one| Some([Status::Control, Status::Case][one.status]));
        let ages = register.0.iter().map(|one| Some(one.age as f64));
        let starts: Vec<_> = files.iter().rev().take(2).map(|file| &file.1[..90]).collect();
        if *values != Trait::Binary(statuses.collect())
            || covariates[0].1 != Covariate::Numeric(ages.collect())
        {
            misread.push(format!("seed {seed}, {}:\n{}", files[0].0, starts.join("\n\n")));
        }
    }
    assert!(
        misread.is_empty(),
        "{} misread\n{}",
        misread.len(),
        misread[..misread.len().min(12)].join("\n\n")
    );
    println!("Refused, of {} each: {refusals:?}", RUNS / 2);
    // Numeric IDs among columns of like numbers are often truly in doubt. IDs in words seldom are.
    assert!(refusals[0] < RUNS / 4 && refusals[1] < RUNS / 10, "{refusals:?}");
}
