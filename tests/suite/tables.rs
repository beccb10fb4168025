//! Tables of genotypes as people save them.

use interloci::options::InputOptions;
use interloci_tests::exports::{read_one, read_with};
use interloci_tests::programs::{Folder, public_data};
use interloci_tests::studies::{Plain, Shape};

const COUNTS: [&str; 4] = [",0", ",1", ",2", ",NA"];
const LETTERS: [&str; 4] = [",CC", ",AC", ",AA", ","];

fn plain() -> Plain {
    Shape { missing_calls: 0.03, missing_traits: 0.05, ..Shape::new(12, 500) }.draw()
}

#[track_caller]
fn assert_reads_as(plain: &Plain, table: &str) {
    let read = Plain::of(&read_one("s.csv", table).unwrap());
    assert!(
        read.unoriented() == plain.unoriented() && read.classes == plain.classes,
        "{}",
        &table[..300]
    );
}

#[test]
fn a_table_saved_in_other_ways_gives_the_same_study() {
    let changes: [fn(&str) -> String; 13] = [
        |text| text.replace(',', "\t"),
        |text| text.replace(',', ";").replace('.', ","),
        |text| text.replace(',', " , "),
        |text| text.replace('\n', "\r"),
        |text| text.replace('\n', ",,\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| format!("Study of 2024, final{}\n\n{text}", ",".repeat(14)),
        |text| format!("My study\n{text}{}\n", ",".repeat(15)),
        |text| text.to_lowercase(),
        |text| text.to_uppercase(),
        |text| format!("\"{}\"", text.trim_end().replace(',', "\",\"").replace('\n', "\"\n\"")),
        // As R's write.table: row names, and no name for them.
        |text| text.replacen("id,", "", 1),
        |text| {
            text.replace(",\n", ",NA\n")
                .replace(",,", ",NA,")
                .replace(",,", ",NA,")
                .replace(',', "  ")
        },
    ];
    let plain = plain();
    for table in [COUNTS, LETTERS].map(|cells| plain.table(cells)) {
        changes.iter().for_each(|change| assert_reads_as(&plain, &change(&table)));
        let excel: Vec<_> = format!("\u{feff}{}", table.replace(',', "\t"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(Plain::of(&read_one("s.txt", excel).unwrap()).unoriented(), plain.unoriented());
    }
}

#[test]
fn other_codings_give_the_same_study() {
    let plain = plain();
    let codings = [
        [",AA", ",Aa", ",aa", ",?"],
        [",AA", ",AB", ",BB", ",NN"],
        [",0/0", ",0|1", ",1/1", ",./."],
        [",0.0", ",1.0", ",2.0", ",-9"],
        [",0.01", ",0.97", ",1.999", ",1.4"],
        [",-1", ",0", ",1", ",NA"],
        [",Gg", ",Gt", ",Tt", ",G-"],
    ];
    codings.into_iter().for_each(|cells| assert_reads_as(&plain, &plain.table(cells)));
}

#[test]
fn a_table_of_100_000_columns_is_read() {
    let plain = Shape::new(100_000, 30).draw();
    assert_reads_as(&plain, &plain.table(COUNTS));
}

#[test]
fn what_is_ambiguous_or_wrong_is_named_with_its_remedy() {
    let plain = plain();
    let (counts, letters) = (plain.table(COUNTS), plain.table(LETTERS));
    let faults = [
        (plain.table([",0", ",1", ",2", ",-1"]), "\"-1\" in the column"),
        (plain.table([",0", ",1", ",2", ",3"]), "--missing-genotype"),
        (plain.table([",1", ",2", ",3", ",NA"]), "--genotype-codes 1,2,3"),
        (
            format!("{letters}late,1,1,case{}\n", ",AX".repeat(12)),
            "line 502: \"AX\" in the column \"snp1\"",
        ),
        (
            format!("{counts}late,1,1,case,0\n"),
            "line 502: the header has 16 columns, but this line has 5",
        ),
        (counts.split_once('\n').unwrap().1.to_owned(), "needs a header"),
        (
            counts.replace(".5,1,", ".5,2,").replacen(".5,2,", ".5,1,", 9),
            "\"treated\" may be a variant or a covariate",
        ),
        ("name,height\na,170\nb,180\n".into(), "no column holds genotypes"),
    ];
    for (table, cause) in &faults {
        let message = read_one("s.csv", table).map(drop).unwrap_err();
        assert!(message.starts_with("s.csv") && message.contains(cause), "{message}");
    }
    let mut options = InputOptions::default();
    options.format.missing_genotype = Some("-1".into());
    options.format.snp_columns = vec!["snp1".into(), "snp12".into()];
    for at in [0, 6] {
        let study =
            read_with(&vec![("s.csv".into(), faults[at].0.clone().into())], &options).unwrap();
        assert_eq!(Plain::of(&study).calls, plain.calls);
    }
}

#[test]
fn the_trait_and_covariates_come_from_the_table_itself() {
    let plain = plain();
    let folder = Folder::with(&plain.study());
    folder.write("s.csv", plain.table(LETTERS).replace("status", "asthma"));
    folder.assert_fails("scan s.csv", 1, &["--pheno-name", "\"asthma\""]);
    let summary = folder.interloci("scan s.csv --pheno-name asthma --covar-name age,treated");
    assert!(summary.contains("Genotypes are in 12 columns, from snp1 to snp12"), "{summary}");
    folder.interloci("scan study --covar s.csv --covar-name age,treated --out bed");
    let p = |name| folder.table(name).iter().map(|row| row["p"].clone()).collect::<Vec<_>>();
    assert_eq!(p("interloci.pairs.tsv"), p("bed.pairs.tsv"));
}

#[test]
fn the_public_tables_give_their_known_pairs() {
    let Some(gametes) = public_data("gametes") else { return };
    let known = [
        ("2way_1000snp_h0.4.tsv.gz", "P1 P2"),
        ("2way_20snp_h0.4.txt", "P1 P2"),
        ("2way_continuous.txt", "M0P0 M0P1"),
        ("2way_missing_0.1.txt", "M0P0 M0P1"),
        ("mdr1.txt.gz", "SNP.4 SNP.9"),
    ];
    let folder = Folder::default();
    for (file, pair) in known {
        folder.interloci(&format!("scan {gametes}/{file} --test association --report-p 1e-3"));
        let best = &folder.table("interloci.pairs.tsv")[0];
        assert_eq!(format!("{} {}", best["snp1"], best["snp2"]), pair);
    }
}
