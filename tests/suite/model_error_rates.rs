//! How often the models find a cause, and how often they make one of noise.

use std::collections::BTreeMap;

use interloci_tests::assert_at_most_5_percent;
use interloci_tests::programs::{Folder, number};

/// Each method's share of `column` in each scenario.
fn shares(arguments: &str, column: &str) -> BTreeMap<String, f64> {
    let folder = Folder::default();
    println!("{}", folder.interloci(&format!("power {arguments}")));
    folder.write("plain", folder.read("interloci.power.tsv").replace(' ', "_"));
    folder
        .table("plain")
        .iter()
        .map(|row| (format!("{} on {}", row["method"], row["scenario"]), number(row, column)))
        .collect()
}

/// The five models, with these options for each.
fn methods(is_measured: bool, [cart, c50, logic, forest, mdr]: [&str; 5]) -> String {
    let split = if is_measured { ":split-at=median" } else { "" };
    format!("--methods cart{cart},c50{c50}{split},logic{logic},forest{forest},mdr{mdr}{split}")
}

/// For each method in each of three kinds of noise, the studies with a finding.
fn findings_of_noise(size: &str, studies: u64, options: [&str; 5]) -> Vec<(String, usize)> {
    let of_kind = |(is_measured, null)| {
        let methods = methods(is_measured, options);
        shares(&format!("{methods} {size} --samples 800 {null} --replicates {studies}"), "found")
    };
    let all =
        [(false, "--vary cases=40,400"), (true, "--model noise")].into_iter().flat_map(of_kind);
    all.map(|(what, share)| (what, (share * studies as f64).round() as usize)).collect()
}

fn check_power(size: &str, studies: u64, options: [&str; 5]) {
    let causes = [
        (false, "--model M27 --heritability 0.15 --samples 800"),
        (true, "--model 2snp-strong --samples 2500"),
    ];
    for (is_measured, cause) in causes {
        let arguments =
            format!("{} {size} {cause} --replicates {studies}", methods(is_measured, options));
        for (what, share) in shares(&arguments, "power_all") {
            assert!(share >= 0.9, "{what}: {share}");
        }
    }
}

/// The fewest permutations that can reach the level, of small models.
const BRIEF: [&str; 5] = [
    ":permutations=19:folds=0",
    ":permutations=19",
    ":permutations=19:folds=0:steps=300:leaves=3",
    ":permutations=19:trees=5",
    ":permutations=19:max-order=2",
];

#[test]
fn noise_is_seldom_a_finding() {
    // A permutation test's rate is 5% exactly, so one of fifteen separate checks would often fail.
    let counts = findings_of_noise("--snps 10", 400, BRIEF);
    for method in ["cart", "c50", "logic", "forest", "mdr"] {
        let own = counts.iter().filter(|(what, _)| what.starts_with(method));
        assert_at_most_5_percent(method, own.map(|(_, count)| count).sum(), 1200);
    }
}

#[test]
fn a_strong_pair_is_found() {
    let mut options = BRIEF;
    (options[2], options[3]) = (":permutations=19:folds=0:steps=5000", ":permutations=19:trees=30");
    check_power("--snps 20", 20, options);
}

#[test]
#[ignore = "long"]
fn error_rates_and_power_hold_in_many_studies() {
    let options = ["", "", "", ":trees=100", ""];
    for (what, count) in findings_of_noise("--snps 100", 200, options) {
        assert_at_most_5_percent(&what, count, 200);
    }
    check_power("--snps 100", 30, options);
}
