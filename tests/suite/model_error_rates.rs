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

fn check_rates(size: &str, [nulls, planted]: [u64; 2], forest: &str) {
    let studies = [
        (
            format!("--methods cart,c50,logic,{forest},mdr"),
            "--vary cases=40,400",
            "--model M27 --heritability 0.15",
        ),
        (
            format!("--methods cart,c50:split-at=median,logic,{forest},mdr:split-at=median"),
            "--model noise",
            "--model 2snp-strong --samples 2500",
        ),
    ];
    for (methods, null, cause) in studies {
        for (what, share) in
            shares(&format!("{methods} {size} --samples 800 {null} --replicates {nulls}"), "found")
        {
            assert_at_most_5_percent(&what, (share * nulls as f64).round() as usize, nulls);
        }
        let samples = if cause.contains("samples") { "" } else { "--samples 800" };
        for (what, share) in shares(
            &format!("{methods} {size} {samples} {cause} --replicates {planted}"),
            "power_all",
        ) {
            assert!(share >= 0.9, "{what}: {share}");
        }
    }
}

#[test]
fn noise_is_seldom_a_finding_and_a_strong_pair_is_found() {
    check_rates("--snps 20", [20, 2], "forest:trees=30");
}

#[test]
#[ignore = "long"]
fn error_rates_and_power_hold_in_many_studies() {
    check_rates("--snps 100", [200, 30], "forest:trees=100");
}
