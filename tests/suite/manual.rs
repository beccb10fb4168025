//! The manual and the help say what the program does.

use std::fs;
use std::path::Path;

use interloci_tests::programs::{Folder, interloci, repository};

fn page(name: &str) -> String {
    fs::read_to_string(repository().join(name)).unwrap()
}

/// Runs a page's `interloci` commands in order. A plain block must be part of what the last printed.
fn follow(folder: &Folder, name: &str) {
    let (mut printed, mut commands) = (String::new(), 0);
    for block in page(name).split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language.is_empty() {
            assert!(printed.contains(text.trim_end()), "{name} shows\n{text}\nfor\n{printed}");
        }
        for line in text.lines().filter(|_| language == "sh") {
            if let Some(arguments) = line.split('#').next().unwrap().strip_prefix("interloci ") {
                (printed, commands) = (folder.interloci(arguments), commands + 1);
            }
        }
    }
    assert!(commands >= 2);
}

#[test]
fn the_tutorial_goes_as_it_is_written() {
    let folder = Folder::default();
    follow(&folder, "docs/tutorial.md");
    let best = &folder.table("scan.pairs.tsv")[0];
    assert!(
        page("docs/tutorial.md").contains(&format!("pair clean {} {}", best["snp1"], best["snp2"]))
    );
}

#[test]
fn the_readmes_commands_run() {
    let folder = Folder::default();
    folder.interloci("simulate --model pure2 --snps 300 --samples 400 --format vcf --out study");
    folder.write("traits.csv", folder.read("study.pheno").replace(['\t', ' '], ","));
    follow(&folder, "README.md");
}

#[test]
fn every_link_of_the_manual_leads_somewhere() {
    let pages = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    for path in pages
        .chain([repository().join("README.md")])
        .filter(|path| path.extension() == Some("md".as_ref()))
    {
        let text = fs::read_to_string(&path).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(
                target.exists() && (anchor.is_empty() || has_heading(&target, anchor)),
                "{link} in {}",
                path.display()
            );
        }
    }
}

fn has_heading(path: &Path, anchor: &str) -> bool {
    let slug = |header: &str| {
        header
            .trim()
            .to_lowercase()
            .replace(|letter: char| !letter.is_alphanumeric() && !" -".contains(letter), "")
            .replace(' ', "-")
    };
    fs::read_to_string(path)
        .unwrap()
        .lines()
        .any(|line| line.starts_with('#') && slug(line).trim_start_matches('-') == anchor)
}

#[test]
fn every_command_has_an_example_that_parses_and_is_completed() {
    let folder = Folder::default();
    let (help, script) = (folder.interloci("--help"), folder.interloci("completions bash"));
    let listed = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap().lines();
    let commands: Vec<_> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() > 15);
    for command in commands {
        let help = folder.interloci(&format!("{command} --help"));
        let example = help.split("Example").nth(1).unwrap().split_once("interloci ").unwrap().1;
        let example = example.split(['\n', '>']).next().unwrap();
        assert!(example.starts_with(command) && script.contains(command));
        // Clap stops at a flag that it does not know before it comes to --help.
        assert!(
            folder
                .command(interloci(), &format!("{example} --help"))
                .output()
                .unwrap()
                .status
                .success(),
            "{example}"
        );
    }
}

#[test]
fn the_browsers_forms_have_the_commands_options() {
    let described = Folder::default().interloci("describe");
    assert!(
        page("wasm/client/elements/catalogue.json") == described,
        "Run: interloci describe > wasm/client/elements/catalogue.json"
    );
}
