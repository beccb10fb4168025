//! The HTML report and its figures.

use std::collections::BTreeSet;

use interloci_tests::programs::Folder;

/// Markup, quotes, an entity, and what a spreadsheet would take for a formula.
const HOSTILE: &str = "=<script>'\"&lt;]]>#%41";

#[test]
fn every_kind_of_figure_is_drawn_and_no_name_becomes_markup() {
    let folder = Folder::default();
    folder.interloci(
        "simulate --model odds1 --model pure3 --heritability 0.1 --snps 30 --samples 3000 --out study",
    );
    folder.write("study.bim", folder.read("study.bim").replace("snp", HOSTILE));
    let commands = [
        "scan study --test association,compositional --correction permutation --permutations 64",
        "cart study --pcs 2",
        "c50 study --rule-set",
        "logic study --steps 2000 --permutations 19",
        "mdr study --max-order 2 --permutations 19",
        "ld study --ld-window-r2 0",
        "simulate study --model odds1",
        "power --model odds1 --snps 10 --replicates 5 --vary samples=200,400",
    ];
    let mut kinds = BTreeSet::new();
    for command in commands {
        folder.interloci(command);
        let page = folder.read("interloci.html");
        assert!(!page.contains("<script") && !page.contains("NaN"), "{command}");
        assert!(page.contains("&lt;script&gt;") || command.starts_with(['l', 'p']), "{command}");
        kinds.extend(
            page.split("data-kind=\"")
                .skip(1)
                .map(|rest| rest.split('"').next().unwrap().to_owned()),
        );
    }
    let all = "cause classes components decay importance linkage loci logic mdr network overlap pair permutations power qq rules singles tree validation";
    assert_eq!(Vec::from_iter(kinds).join(" "), all);
    for table in folder
        .names()
        .iter()
        .filter(|name| name.starts_with("interloci.") && name.ends_with(".tsv"))
    {
        assert!(
            folder
                .read(table)
                .split(['\t', '\n'])
                .all(|cell| !cell.trim_start_matches('"').starts_with('=')),
            "{table}"
        );
    }
}
