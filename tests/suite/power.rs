//! Power studies: their bookkeeping, and the papers' tables.

use interloci_tests::programs::{Folder, Row, Rows, number};
use interloci_tests::{assert_close, skipped};
use statrs::distribution::{Discrete, Hypergeometric};

fn power(folder: &Folder, arguments: &str) -> Rows {
    println!("{}", folder.interloci(&format!("power {arguments}")));
    tabbed(folder, "interloci.power.tsv")
}

/// Scenarios' names hold spaces.
fn tabbed(folder: &Folder, name: &str) -> Rows {
    folder.write("plain", folder.read(name).replace(' ', "_"));
    folder.table("plain")
}

#[test]
fn a_replicate_is_what_simulate_and_the_method_give_for_its_seed() {
    let (folder, study) =
        (Folder::default(), "--model pure2 --model pure3 --ratio 1:3 --snps 200 --samples 1200");
    let rows = power(&folder, &format!("{study} --methods 2lomb:rounds=1,single --replicates 12"));
    let mut both = 0.0;
    for row in &tabbed(&folder, "interloci.replicates.tsv")[..12] {
        folder.interloci(&format!("simulate {study} --seed {} --out s", row["seed"]));
        folder.interloci("2lomb s --rounds 1 --out r");
        let cause = |snp: &String| {
            folder
                .table("s.truth.tsv")
                .iter()
                .find(|row| row["snp"] == *snp)
                .map(|row| row["cause"].clone())
        };
        let pairs: Vec<_> =
            folder.table("r.pairs.tsv").into_iter().filter(|pair| pair["group"] != "NA").collect();
        let found = ["1", "2"].map(|number| {
            pairs.iter().any(|pair| {
                ["snp1", "snp2"].iter().all(|snp| cause(&pair[*snp]).as_deref() == Some(number))
            })
        });
        let snps: std::collections::BTreeSet<_> =
            pairs.iter().flat_map(|pair| [&pair["snp1"], &pair["snp2"]]).collect();
        assert_eq!(
            number(row, "causes_found"),
            found.iter().filter(|&&found| found).count() as f64
        );
        assert_eq!(number(row, "reported"), snps.len() as f64);
        assert_eq!(number(row, "correct"), snps.into_iter().filter_map(cause).count() as f64);
        both += f64::from(u8::from(found == [true; 2]));
    }
    assert!(both > 0.0 && both < 12.0);
    assert_close(number(&rows[0], "power_all"), both / 12.0, 1e-6);
    assert_eq!(number(&rows[1], "power_one"), 0.0);
}

#[test]
fn intervals_and_paired_tests_are_those_of_r_on_any_threads() {
    let folder = Folder::default();
    let arguments = "--model odds4 --snps 50 --vary samples=400,600 --methods association,compositional --replicates 40";
    let rows = power(&folder, &format!("{arguments} --threads 1"));
    assert_eq!(rows, power(&folder, &format!("{arguments} --threads 3")));
    if skipped("r") {
        return;
    }
    folder.write("check.R", "d <- split(read.delim('interloci.replicates.tsv'), ~method); a <- d$association\n\
        cat(prop.test(sum(a$causes_found[1:40]), 40, correct = FALSE)$conf.int, t.test(a$reported, d$compositional$reported, paired = TRUE)$p.value)");
    let expected: Vec<f64> =
        folder.run("Rscript", "check.R").split(' ').map(|word| word.parse().unwrap()).collect();
    assert_close(number(&rows[0], "power_all_low"), expected[0], 1e-6);
    assert_close(number(&rows[0], "power_all_high"), expected[1], 1e-6);
    let overall = &tabbed(&folder, "interloci.comparisons.tsv")[1];
    assert_eq!(
        [&overall["scenario"], &overall["measure"], &overall["studies"]],
        ["all", "reported", "80"]
    );
    assert_close(number(overall, "p") / expected[2], 1.0, 1e-4);
}

#[test]
fn the_sample_size_that_is_found_has_the_wanted_power() {
    let (folder, study) =
        (Folder::default(), "--model odds1 --snps 30 --methods interaction --replicates 300");
    power(&folder, &format!("{study} --target-power 0.7"));
    let samples = folder.json("interloci.json")["sampleSizes"][0]["samples"].as_u64().unwrap();
    assert_close(
        number(&power(&folder, &format!("{study} --samples {samples} --seed 2"))[0], "power_all"),
        0.7,
        0.11,
    );
}

#[test]
fn a_scenario_file_makes_a_grid_and_flags_overrule_it() {
    let folder = Folder::default();
    let file = "methods = ['interaction']\nreplicates = 3\nsnps = [10, 20]\n[[scenario]]\nmodel = ['odds1', 'pure2+pure2']\n[[scenario]]\nmodel = 'M1'\ncausal_maf = 0.5\n";
    folder.write("s.toml", file);
    let names: Vec<_> = power(&folder, "s.toml")
        .iter()
        .map(|row| format!("{} {}", row["scenario"], row["snps"]))
        .collect();
    assert_eq!(
        names,
        [
            "odds1 10",
            "odds1 20",
            "pure2+pure2 10",
            "pure2+pure2 20",
            "pattern:1_causalMaf=0.5 10",
            "pattern:1_causalMaf=0.5 20"
        ]
    );
    assert_eq!(
        power(&folder, "s.toml --snps 7 --methods 2lomb")
            .iter()
            .filter(|row| row["method"] == "2lomb")
            .count(),
        3
    );
    folder.write("s.toml", file.replace("snps", "snips"));
    folder.assert_fails("power s.toml", 1, &["s.toml", "no option \"snips\""]);
    folder.write("s.toml", file.replace("'M1'", "M1"));
    folder.assert_fails("power s.toml", 1, &["s.toml: line 7"]);
    folder.assert_fails("power --methods 2lomb:round=1", 2, &["no option \"round\""]);
    folder.assert_fails("power --methods qc", 2, &["qc"]);
    folder.assert_fails("power --scenarios table9", 2, &["2lomb-table2"]);
}

#[test]
fn quantitative_simulations_are_unbiased_on_given_genotypes_and_proxies_count() {
    let folder = Folder::default();
    folder.interloci("simulate --generations 100 --snps 250 --samples 2000 --out real");
    for row in power(
        &folder,
        "real --vary model=2snp-weak,3snp-strong,polygenic+main,noise --methods single --replicates 300",
    ) {
        assert_close(number(&row, "coverage"), 0.95, 0.04);
        assert_close(number(&row, "bias"), 0.0, 0.02);
    }
    let errors = ["", "--proxy-r2 0.01"].map(|flag| {
        number(
            &power(&folder, &format!("real --model 2snp-strong --methods single {flag}"))[0],
            "error",
        )
    });
    assert!(errors[0] > 0.5 && errors[1] < errors[0] / 2.0, "{errors:?}");
}

#[test]
fn calibration_takes_away_what_a_liberal_rule_gains() {
    let folder = Folder::default();
    let rows = power(
        &folder,
        "--model odds3 --snps 60 --samples 400 --methods compositional:rules=published --replicates 200 --calibrate 400",
    );
    assert!(
        number(&rows[0], "null_error") > 0.1
            && number(&rows[0], "calibrated") < number(&rows[0], "power_all") - 0.05
    );
}

/// Two-sided, against the paper's 100 studies.
fn fisher(row: &Row, column: &str, paper: f64) -> f64 {
    let studies = number(row, "replicates") as u64;
    let (ours, theirs) =
        ((number(row, column) * studies as f64).round() as u64, (100.0 * paper).round() as u64);
    let chance =
        |count| Hypergeometric::new(studies + 100, ours + theirs, studies).unwrap().pmf(count);
    (0..=studies).map(chance).filter(|&other| other <= chance(ours) * (1.0 + 1e-9)).sum()
}

/// By Holm's method no cell differs if the least p-value is above 0.05 / cells.
/// Gives the power of the default rules in each row.
fn assert_like_the_paper(rows: &[Row]) -> Vec<f64> {
    let (published, usual): (Vec<_>, Vec<_>) =
        rows.iter().partition(|row| row["method"].contains("published"));
    let cells = published.iter().flat_map(|row| {
        [fisher(row, "power_one", 1.0), fisher(row, "power_all", number(row, "paper"))]
    });
    let least = cells.fold(1.0, f64::min);
    println!("least p {least} among {} cells", 2 * published.len());
    assert!(least > 0.05 / (2 * published.len()) as f64);
    usual.iter().map(|row| number(row, "power_all")).collect()
}

#[test]
fn a_few_replicates_of_table_2_agree_with_the_paper() {
    // Ten studies cannot show that a row's power is 0.95, but all the rows together can.
    let usual = assert_like_the_paper(&power(&Folder::default(), "2lomb-table2 --replicates 10"));
    assert!(
        usual.len() >= 10 && usual.iter().sum::<f64>() >= 0.95 * usual.len() as f64,
        "{usual:?}"
    );
    assert!(usual.iter().all(|&power| power >= 0.7), "{usual:?}");
}

#[test]
fn every_shipped_scenario_file_runs() {
    for (name, _) in interloci::power::SHIPPED {
        let snps = if name.starts_with("trees") { 3000 } else { 12 };
        let calibrate = if name.starts_with("compositional") { " --calibrate 20" } else { "" };
        assert!(
            !power(
                &Folder::default(),
                &format!("{name} --replicates 1 --snps {snps} --samples 200{calibrate}")
            )
            .is_empty()
        );
    }
}

#[test]
#[ignore = "long"]
fn tables_2_and_3_agree_with_the_paper() {
    let folder = Folder::default();
    let largest = "model = 'pure2+pure2'\nratio = '1:3'\nsnps = 100000\nreplicates = 30\nmethods = ['2lomb:rules=published', '2lomb']\n\
        paper = { '2lomb:rules=published' = 0.13 }";
    folder.write("largest.toml", largest);
    let usual = assert_like_the_paper(
        &["2lomb-table2", "2lomb-table3", "largest.toml"].map(|name| power(&folder, name)).concat(),
    );
    assert!(usual.iter().all(|&power| power >= 0.95));
}
