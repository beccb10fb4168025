//! Known answers on public data sets. They run where the `shared` folder is at hand.

use interloci_tests::assert_close;
use interloci_tests::programs::{Folder, Row, number, public_data};

#[test]
fn gametes_has_one_interacting_pair() {
    let Some(bed) = public_data("gametes/2way_1000snp_h0.4.bed") else { return };
    let folder = Folder::default();
    assert!(folder.interloci(&format!("2lomb {bed}")).starts_with("Found 1 independent cause"));
    let pairs = folder.table("interloci.pairs.tsv");
    let cells =
        ["snp1", "snp2", "verdict", "group", "significant"].map(|column| pairs[0][column].as_str());
    assert_eq!(cells, ["P1", "P2", "interaction", "1", "1"]);
    for (column, expected) in
        [("pearson", 678.219), ("deviance", 827.911), ("interaction_deviance", 824.332)]
    {
        assert_close(number(&pairs[0], column), expected, 0.0005);
    }
    assert_eq!(pairs[1]["significant"], "0");
}

#[test]
fn the_mices_flood_of_hits_is_scanned_in_bounded_memory() {
    let Some(mice) = public_data("hs_mice/mice") else { return };
    let folder = Folder::default();
    folder.interloci_within(
        200e6,
        &format!("scan {mice} --test association --adjust none --threads 2 --quiet"),
    );

    let pairs = folder.table("interloci.pairs.tsv");
    let pair =
        pairs.iter().find(|pair| pair["snp1"] == "rs6300182" && pair["snp2"] == "jfTRP").unwrap();
    for (column, expected) in
        [("pearson", 1305.279), ("deviance", 1452.942), ("interaction_deviance", 1.0006)]
    {
        assert_close(number(pair, column), expected, 0.0005);
    }
    assert_eq!(
        (pair["verdict"].as_str(), pair["clump"].as_str(), pairs.len()),
        ("joint", "1", 100_000)
    );
    let report = folder.json("interloci.json");
    assert_close(report["scans"][0]["significant"].as_f64().unwrap(), 2.3e6, 0.05e6);
    assert!(report["summary"].as_str().unwrap().contains("cut to 100,000"));
}

#[test]
fn two_lomb_on_the_mice_stays_under_500_mb() {
    let Some(mice) = public_data("hs_mice") else { return };
    for options in [
        "--adjust none",
        "--rules published",
        &format!("--pheno {mice}/coat.pheno --pheno-name chocolate --adjust none"),
    ] {
        let folder = Folder::default();
        folder.interloci_within(500e6, &format!("2lomb {mice}/mice --threads 2 --quiet {options}"));

        let report = folder.json("interloci.json");
        assert_eq!(report["found"], true);
        assert_eq!(
            report["scans"][0]["ensemble"]["capReached"],
            report["scans"][0]["significant"].as_u64() > Some(100_000)
        );
    }
}

#[test]
fn studies_without_epistasis_give_no_finding() {
    for name in ["chr10_exercise/chr10", "asthma/asthma"] {
        let Some(prefix) = public_data(name) else { return };
        let folder = Folder::default();
        assert!(folder.interloci(&format!("2lomb {prefix}")).starts_with("No pair"));
        assert!(folder.table("interloci.pairs.tsv").iter().all(|pair| pair["significant"] == "0"));
    }
}

#[test]
fn the_mices_coat_colours_show_both_kinds_of_epistasis() {
    let Some(mice) = public_data("hs_mice") else { return };
    let folder = Folder::default();
    folder.interloci(&format!("scan {mice}/mice --pheno {mice}/coat.pheno --pheno-name chocolate"));
    let pairs = folder.table("interloci.pairs.tsv");
    let mut leads = (1..=5)
        .map(|clump| pairs.iter().find(|pair| number(pair, "clump") == f64::from(clump)).unwrap());
    assert!(leads.any(|lead| ["chr1", "chr2", "verdict"].map(|column| lead[column].as_str())
        == ["2", "4", "interaction"]));

    folder.interloci_within(
        200e6,
        &format!("scan {mice}/mice --test compositional --threads 2 --quiet"),
    );
    let lead = &folder.table("interloci.pairs.tsv")[0];
    assert_eq!(
        ["snp1", "chr2", "class", "verdict"].map(|column| lead[column].as_str()),
        ["rs6300182", "4", "M3", "joint"]
    );

    folder.interloci(&format!("scan {mice}/mice --test compositional --top 2000 --adjust none"));
    let pairs = folder.table("interloci.pairs.tsv");
    let pair =
        pairs.iter().find(|pair| pair["snp1"] == "rs6300182" && pair["snp2"] == "jfTRP").unwrap();
    assert_eq!(
        ["clump", "pattern", "class", "verdict"].map(|column| pair[column].as_str()),
        ["1", "192", "M3", "joint"]
    );
    assert_close(number(pair, "pearson"), 1305.042, 0.0005);
    // Linked pairs give way when the list is cut, and those of one SNP's pattern are marginal.
    assert!(pairs.iter().all(
        |pair| pair["verdict"] != "linked" && !["M7", "M56"].contains(&pair["class"].as_str())
    ));
}

/// The significant pairs of a scan of one trait in a sheet.
fn significant(study: &str, sheet: &str, more: &str) -> Vec<Row> {
    let folder = Folder::default();
    folder.interloci(&format!("scan {study} --pheno {sheet} --pheno-name {more}"));
    folder
        .table("interloci.pairs.tsv")
        .into_iter()
        .filter(|pair| pair["significant"] == "1")
        .collect()
}

#[test]
fn relatives_and_inbred_lines_give_no_flood_of_interactions() {
    let Some(data) = public_data("") else { return };
    assert!(
        significant(&format!("{data}/hs_mice/mice"), &format!("{data}/hs_mice/quant.pheno"), "HDL")
            .len()
            <= 2
    );
    assert!(
        significant(
            &format!("{data}/maize/maize"),
            &format!("{data}/maize/mdp_traits.txt"),
            "dpoll --pcs 3"
        )
        .len()
            <= 2
    );
}

#[test]
fn the_textbook_pair_of_arabidopsis_is_reported_as_one_of_scale() {
    let Some(data) = public_data("arabidopsis") else { return };
    let pairs = significant(
        &format!("{data}/multitrait"),
        &format!("{data}/traits.tsv"),
        "X4.Methylsulfinylbutyl",
    );
    let is_it = |pair: &&Row| pair["snp1"] == "GH.250C" && pair["snp2"] == "GH.117C";
    assert_eq!(pairs.iter().find(is_it).unwrap()["verdict"], "scale");
}

#[test]
#[ignore = "long"]
fn the_published_pairs_of_yeast_are_found() {
    let Some(data) = public_data("yeast") else { return };
    let folder = Folder::default();
    folder.write("published", std::fs::read(format!("{data}/published_pairs.tsv")).unwrap());
    let (published, mut count) = (folder.table("published"), 0);
    for of_trait in published.chunk_by(|a, b| a["trait"] == b["trait"]) {
        let pairs = significant(
            &format!("{data}/yeast"),
            &format!("{data}/traits.tsv"),
            &of_trait[0]["trait"],
        );
        let is_found = |theirs: &&Row| {
            pairs.iter().any(|ours| ["snp1", "snp2"].iter().all(|&snp| ours[snp] == theirs[snp]))
        };
        count += of_trait.iter().filter(is_found).count();
    }
    println!("{count} of {} published pairs are significant", published.len());
    assert!(count >= 39);
}
