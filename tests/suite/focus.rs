//! Focused scans against the full one, and one pair on its own.

use interloci::simulate::Model;
use interloci::study::MISSING;
use interloci_tests::assert_close;
use interloci_tests::programs::{Folder, Rows, number};
use interloci_tests::studies::{Plain, with_causes};

const EVERY_PAIR: &str = "scan study --test regression --report-p 1";

fn plain() -> Plain {
    let mut plain = Plain::of(&with_causes(&[Model::Pure2], 40, 1).0);
    plain.places[20..].iter_mut().for_each(|place| place.0 = "2".into());
    plain
}

fn results(rows: &Rows) -> Vec<[&String; 4]> {
    rows.iter().map(|row| ["snp1", "snp2", "p", "beta"].map(|column| &row[column])).collect()
}

#[test]
fn a_focused_scan_is_the_full_scan_filtered() {
    let folder = Folder::with(&plain().study());
    folder.interloci(EVERY_PAIR);
    let all = folder.table("interloci.pairs.tsv");
    let ids = |range: std::ops::Range<usize>| range.map(Plain::name).collect::<Vec<_>>();
    folder.write("low", ids(0..25).join("\r\n") + "\nabsent\n");
    folder.write("high", ids(18..33).join(" "));
    folder.write("list", "SNP1 SNP2\nsnp9 snp3\nsnp3 snp9\nsnp4\tsnp30\nsnp5 snp6\nsnp5 absent\n");
    let apart = |a: usize, b: usize| b - a >= 4 || (a < 20) != (b < 20);
    let between = |a, b| (a < 25 && (18..33).contains(&b)) || (b < 25 && (18..33).contains(&a));
    type IsWanted<'a> = &'a dyn Fn(usize, usize) -> bool;
    let cases: [(&str, IsWanted); 7] = [
        ("--set1 high", &|a, b| (18..33).contains(&a) || (18..33).contains(&b)),
        ("--set1 low --set2 low", &|_, b| b < 25),
        ("--set1 low --set2 high", &between),
        ("--min-distance 4000", &apart),
        ("--set1 high --set2 low --min-distance 4000", &|a, b| between(a, b) && apart(a, b)),
        ("--pairs list", &|a, b| [(2, 8), (3, 29), (4, 5)].contains(&(a, b))),
        ("--pairs list --min-distance 4000", &|a, b| [(2, 8), (3, 29)].contains(&(a, b))),
    ];
    for (flags, is_wanted) in cases {
        let printed = folder.interloci(&format!("{EVERY_PAIR} {flags}"));
        assert_eq!(
            printed.contains("not tested: absent."),
            flags.contains("low") || flags.contains("list")
        );
        let expected: Rows = all
            .iter()
            .filter(|row| is_wanted(Plain::index(&row["snp1"]), Plain::index(&row["snp2"])))
            .cloned()
            .collect();
        let found = folder.table("interloci.pairs.tsv");
        assert_eq!(results(&found), results(&expected), "{flags}");
        assert_eq!(folder.json("interloci.json")["scans"][0]["pairs"], expected.len());
        assert_close(
            number(&found[0], "p_adj"),
            (number(&found[0], "p") * expected.len() as f64).min(1.0),
            1e-4,
        );
    }
    folder.write("none", "rs1\n");
    folder.assert_fails("scan study --set1 none", 1, &["none: it names no variant"]);
    folder.assert_fails("scan study --set2 low", 2, &["--set1"]);
}

#[test]
fn listed_pairs_are_replicated_with_the_first_cohorts_alleles() {
    let mut plain = plain();
    let first = Folder::with(&plain.study());
    first.interloci(&format!("{EVERY_PAIR} --top 300 --adjust none"));

    // In the second cohort snp1's minor allele is the major one, because of samples that have no
    // other call. snp2 is on the other strand, and snp3 is another variant.
    plain.classes.extend([Some(0); 4000]);
    for (snp, calls) in plain.calls.iter_mut().enumerate() {
        calls.extend([if snp == 0 { 2 } else { MISSING }; 4000]);
    }
    let second = Folder::with(&plain.study());
    second.write(
        "study.bim",
        second
            .read("study.bim")
            .replace("\t2000\tA\tC", "\t2000\tT\tG")
            .replace("\t3000\tA\tC", "\t3000\tA\tG"),
    );
    second.write("first.tsv", first.read("interloci.pairs.tsv"));
    assert!(
        second
            .interloci("scan study --test regression --pairs first.tsv --adjust none")
            .contains("other alleles in the study, and so not tested: snp3.")
    );
    let mut expected = first.table("interloci.pairs.tsv");
    expected.retain(|row| row["snp1"] != "snp3" && row["snp2"] != "snp3");
    assert!(["snp1", "snp2"].iter().all(|snp| expected.iter().any(|row| row["snp1"] == *snp)));
    assert_eq!(results(&second.table("interloci.pairs.tsv")), results(&expected));
}

#[test]
fn one_pair_has_every_test_and_every_pattern() {
    let (study, causes) = with_causes(&[Model::Pure2], 20, 1);
    let (folder, snps) = (Folder::with(&study), causes[0].snps.join(" "));
    folder
        .interloci("scan study --test association,interaction,compositional,regression --out all");
    let printed = folder.interloci(&format!("pair study {snps}"));
    assert!(
        printed.contains("interaction (more than")
            && printed.contains("..# .#. #..   M84 (diagonal)"),
        "{printed}"
    );
    let (pairs, patterns) =
        (folder.table("interloci.pairs.tsv"), folder.table("interloci.patterns.tsv"));
    assert_eq!(results(&pairs), results(&folder.table("all.pairs.tsv"))[..4]);
    let best = pairs.iter().find(|row| row["test"] == "compositional").unwrap();
    assert_eq!(
        (patterns.len(), &patterns[0]["pearson"], &patterns[0]["low_cases"]),
        (255, &best["pearson"], &"0".to_owned())
    );
    assert_close(number(&patterns[0], "log10p") - number(best, "log10p"), 255_f64.log10(), 1e-5);

    assert_eq!(
        folder.interloci(&format!("pair --bfile study {snps}")).lines().next(),
        printed.lines().next()
    );
    folder.assert_fails("pair study snp1 rs9", 1, &["no variant named rs9"]);
    folder.assert_fails("pair study snp1 snp1", 1, &["two different"]);
    folder.assert_fails("pair study snp1", 2, &["SNP2"]);
}
