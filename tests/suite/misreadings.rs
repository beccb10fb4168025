//! Files that are easy to misread. Each gives the tidy files' result, or a message whose remedy does.

use interloci::options::InputOptions;
use interloci_tests::exports::{read_one, read_with, spelt};
use interloci_tests::programs::{Folder, format_sample};
use interloci_tests::register::{Register, scanned};
use interloci_tests::skipped;

const TIDY: &str = "s.vcf --pheno tidy.csv --pheno-name status";
const COUNTS: [&str; 3] = ["0", "1", "2"];

/// A register's folder, and what the tidy files give without and with the covariate.
struct Case {
    register: Register,
    folder: Folder,
    plain: Vec<String>,
    with_age: Vec<String>,
}

impl Case {
    fn new(has_numeric_ids: bool) -> Self {
        let register = Register::new(has_numeric_ids);
        let folder = register.folder();
        let [plain, with_age] =
            ["", " --covar tidy.csv"].map(|more| scanned(&folder, &format!("{TIDY}{more}")));
        assert!(plain[0].starts_with("rs101 rs102 80") && plain != with_age);
        Self { register, folder, plain, with_age }
    }

    fn write(&self, header: &str, row: &str) {
        self.folder.write("t.csv", self.register.file(header, row));
    }

    #[track_caller]
    fn assert_plain(&self, arguments: &str) {
        assert_eq!(scanned(&self.folder, arguments), self.plain, "{arguments}");
    }

    #[track_caller]
    fn assert_with_age(&self, arguments: &str) {
        assert_eq!(scanned(&self.folder, arguments), self.with_age, "{arguments}");
    }

    #[track_caller]
    fn assert_refused(&self, arguments: &str, words: &[&str]) {
        self.folder.assert_fails(&format!("scan {arguments}"), 1, words);
    }
}

#[test]
fn the_ids_are_in_the_column_whose_name_and_contents_say_so() {
    let layouts = [
        (r#""","ID","status""#, r##""#",{id},{status}"##),
        ("Unnamed: 0,ID,status", "#,{id},{status}"),
        (",tag,status", "#,{id},{status}"),
        ("ID,plot,status", "{id},{plot},{status}"),
        ("ID,sex,status", "{id},{plink},{status}"),
        ("site,age,ID,status", "x,{age},{id},{status}"),
        ("plot,Animal,status", "{plot},{id},{status}"),
        (r#""FID" "IID" "status""#, r##""#" "{id}" "{id}" {status}"##),
        (r#""status" "age""#, r#""{id}" {status} {age}"#),
        ("<Phenotype>\ntaxa\tdata\tcovariate\nTaxa\tstatus\tQ1", "{id}\t{status}\t{age}"),
    ];
    for case in [true, false].map(Case::new) {
        for (header, row) in layouts {
            case.write(header, row);
            for study in ["s.vcf", "p"] {
                case.assert_plain(&format!("{study} --pheno t.csv --pheno-name status"));
            }
        }
        case.write("Taxa\t2019\t2020", "{id}\t{status}\t{age}");
        case.assert_plain("s.vcf --pheno t.csv --pheno-name 2019");
        case.write(r#""","ID","age""#, r##""#",{id},{age}"##);
        case.assert_with_age("p --covar t.csv");
        let summary = case.folder.interloci("scan p --covar t.csv");
        for words in
            ["80 of 80 samples matched by the column \"ID\"", "age (numeric)", "call rate is 100%"]
        {
            assert!(summary.contains(words), "{summary}");
        }
    }
}

#[test]
fn two_readings_that_differ_are_both_named_and_id_column_settles_it() {
    let case = Case::new(true);
    for (header, row, names, remedy) in [
        (
            "tag,pen,status",
            "{id},{plot},{status}",
            ["\"tag\"", "\"pen\""],
            "tag --pheno-name status",
        ),
        (
            "ID,Animal,status",
            "{plot},{id},{status}",
            ["\"ID\"", "\"Animal\""],
            "Animal --pheno-name status",
        ),
        (
            "ID,pen,status",
            "x{plot},{id},{status}",
            ["\"ID\"", "\"pen\""],
            "pen --pheno-name status",
        ),
        ("", "# {id} {status}", ["\"1\"", "\"2\""], "2"),
        ("", "{id} {plot} {status}", ["\"1\"", "\"2\""], "1 --pheno-name PHENO2"),
    ] {
        case.write(header, row);
        for study in ["s.vcf", "p"] {
            case.assert_refused(
                &format!("{study} --pheno t.csv"),
                &[names[0], names[1], "--id-column"],
            );
            case.assert_plain(&format!("{study} --pheno t.csv --id-column {remedy}"));
        }
    }
    case.write(",status", "#,{status}");
    case.assert_refused("s.vcf --pheno t.csv", &["only count the rows", "--id-column row.names"]);
    case.assert_refused(&format!("{TIDY} --id-column tag"), &["--id-column tag"]);
}

#[test]
fn a_table_of_genotypes_is_matched_by_its_named_column() {
    for case in [true, false].map(Case::new) {
        let names = ["taxa", "Line", "Name", "Animal", "accession", "eid", "tag"];
        let layouts =
            names.map(|name| (name, "{id}")).into_iter().chain([(r#""","taxa""#, r##""#",{id}"##)]);
        for (header, row) in layouts {
            case.folder.write("g.csv", case.register.table(header, row, |_| COUNTS));
            case.assert_plain("g.csv --pheno tidy.csv --pheno-name status");
        }
    }
    let case = Case::new(true);
    case.folder.write("g.csv", case.register.table("id,Line", "{plot},{id}", |_| COUNTS));
    case.assert_refused("g.csv --pheno tidy.csv --pheno-name status", &["\"id\"", "\"Line\""]);
    case.assert_plain("g.csv --pheno tidy.csv --pheno-name status --id-column Line");
}

#[test]
fn numbers_with_units_or_marks_are_never_categories() {
    let case = Case::new(false);
    for cell in ["{age} y", "\"{age},000.0\"", "${age}", "{age} 000"] {
        case.write("IID,age", &format!("{{id}},{cell}"));
        case.assert_with_age("p --covar t.csv");
    }
    case.folder
        .write("t.csv", case.register.file("IID,age", "{id},{age} y").replacen(" y", " mo", 9));
    case.assert_refused("p --covar t.csv", &["\"age\"", "units", "--covar-categorical"]);
    case.write("IID,name,age", "{id},N#,{age}");
    case.assert_refused("p --covar t.csv", &["\"name\"", "--covar-name"]);
    case.assert_with_age("p --covar t.csv --covar-name age");
}

#[test]
fn covariates_come_from_several_files_and_may_have_commas_in_their_names() {
    let case = Case::new(false);
    case.write("IID,\"Age, years\",plot", "{id},{age},{plot}");
    case.assert_with_age("p --covar t.csv --covar-name Age,years");
    let both = scanned(&case.folder, "p --covar t.csv");
    case.folder.write("a.txt", case.register.file("", "{id} {age}"));
    case.folder.write("b.txt", case.register.file("", "{id} {plot}"));
    assert_eq!(scanned(&case.folder, "p --covar a.txt --covar b.txt"), both);
    case.assert_refused("p --covar a.txt --covar b.txt --covar-name COVAR1", &["a.txt:COVAR1"]);
    case.assert_with_age("p --covar b.txt --covar a.txt --covar-name a.txt:COVAR1");
}

#[test]
fn a_code_for_missing_stops_the_run_until_it_is_stated() {
    let Case { register, folder, .. } = &Case::new(false);
    let write = |code: &str, shift: f64| {
        let value = |number: usize, age: usize| match number % 10 {
            0 => code.to_owned(),
            _ => (age as f64 / 2.0 + shift).to_string(),
        };
        folder.write(
            "t.csv",
            register.lines("IID,y", |number, one| format!("{},{}", one.id, value(number, one.age))),
        );
    };
    for (code, shift) in
        [("-9999", 0.0), ("-99", 0.0), ("999", 0.0), ("99", 0.0), ("-999.9", 0.0), ("-9", -30.25)]
    {
        for option in ["--pheno", "--covar"] {
            write("NA", shift);
            let (arguments, stated) =
                (format!("p {option} t.csv"), format!("--missing-phenotype={code}"));
            let expected = scanned(folder, &arguments);
            write(code, shift);
            folder.assert_fails(&format!("scan {arguments}"), 1, &[&stated]);
            assert_eq!(scanned(folder, &format!("{arguments} {stated}")), expected);
            assert!(
                scanned(folder, &format!("{arguments} --missing-phenotype NA"))[0].contains(" 80 ")
            );
        }
    }
    // Only in PLINK 2's own files is NONE no answer.
    for (header, cell, samples) in [("#IID site", "NONE", " 72 "), ("IID smoking", "none", " 80 ")]
    {
        let site =
            |number: usize| if number.is_multiple_of(10) { cell } else { ["a", "b"][number % 2] };
        folder.write(
            "t.csv",
            register.lines(header, |number, one| format!("{} {}", one.id, site(number))),
        );
        assert!(scanned(folder, "p --covar t.csv")[0].contains(samples));
    }
}

#[test]
fn any_two_words_are_a_status() {
    let case = Case::new(false);
    let write = |words: [&str; 2]| {
        case.folder.write(
            "t.csv",
            case.register.lines("IID,y", |_, one| format!("{},{}", one.id, words[one.status])),
        );
        "s.vcf --pheno t.csv"
    };
    let cases = || case.folder.json("interloci.json")["pairs"][0]["cases"].clone();
    case.assert_plain(TIDY);
    let expected = cases();
    assert!(expected.is_array());
    for (words, more) in [
        (["Co", "Ca"], ""),
        (["N", "Y"], ""),
        (["tall", "short"], "--case short"),
        (["2", "1"], "--case 1"),
    ] {
        case.assert_plain(&format!("{} {more}", write(words)));
        assert_eq!(cases(), expected);
    }
    case.assert_refused(write(["tall", "short"]), &["--case", "\"tall\"", "\"short\""]);
    case.assert_refused("s.vcf --pheno t.csv --case dwarf", &["--case dwarf", "\"tall\""]);
}

#[test]
fn no_coding_of_genotypes_loses_a_class() {
    let case = Case::new(false);
    let write = |codes: &dyn Fn(usize) -> [&'static str; 3]| {
        case.folder.write("g.csv", case.register.table("id,status", "{id},{status}", codes));
        "g.csv"
    };
    for codes in [["0", "0.5", "1"], ["-1", "0", "1"], ["A", "H", "B"]] {
        case.assert_plain(write(&|_| codes));
    }
    case.assert_plain(write(&|snp| {
        if snp == 0 { ["A/A", "-/A", "-/-"] } else { ["C/C", "C/T", "T/T"] }
    }));
    case.assert_refused(write(&|_| ["1", "2", "3"]), &["--genotype-codes 1,2,3"]);
    case.assert_plain("g.csv --genotype-codes 1,2,3");

    let cross = case.register.table("status", "{status}", |_| ["AA", "AB", "BB"]);
    case.folder.write("g.csv", cross.replacen('\n', "\n,1,2,3,4,5\n,0,10.5,0,22,3\n", 1));
    case.assert_plain("g.csv");
    assert_eq!(case.folder.table("interloci.pairs.tsv")[0]["chr2"], "2");

    let dominant =
        |cell| write(&|snp| if snp == 2 { ["CC", cell, cell] } else { ["CC", "CB", "BB"] });
    let renamed = |name| case.folder.write(name, case.folder.read(name).replace("rs10", "D1M"));
    renamed(dominant("not CC"));
    assert!(case.folder.interloci("qc g.csv").contains("5 variants"));
    renamed(dominant("C?B?"));
    case.assert_refused("g.csv", &["\"C?B?\"", "\"D1M3\""]);
}

#[test]
fn r_qtls_listeria_keeps_its_dominant_markers() {
    let Some(listeria) = format_sample("rqtl/listeria.csv") else { return };
    let whole = std::fs::read_to_string(listeria).unwrap();
    let lines = whole.lines().enumerate().filter(|(at, _)| ![1, 2].contains(at));
    for table in [lines.map(|(_, line)| format!("{line}\n")).collect(), whole] {
        let study = read_one("s.csv", table).unwrap();
        assert_eq!([study.samples().len(), study.variants().len()], [120, 133]);
    }
}

#[test]
fn markers_in_rows_and_workbooks_are_refused_by_name() {
    let Case { folder, .. } = &Case::new(false);
    let rows = |row: &str, calls: &str| -> String {
        (1..9)
            .map(|at| format!("{}{}\n", row.replace('#', &at.to_string()), calls.repeat(10)))
            .collect()
    };
    let ids: String = (1..=30).map(|at| format!(",S{at:03}")).collect();
    for table in [
        format!("rs#,alleles,chrom,pos,strand{ids}\n{}", rows("m#,A/G,1,#00,+", ",AA,AG,GG")),
        format!("[Header]\nGSGT Version,2.0.4\n[Data]\n{ids}\n{}", rows("rs10#", ",AA,AB,BB")),
        format!(
            "*,*{}\nAlleleID,CallRate{ids}\n{}",
            ",plate1".repeat(30),
            rows("#|F|0-5:A>G,1", ",0,1,2")
        ),
    ] {
        folder.write("g.txt", table);
        folder.assert_fails("qc g.txt", 1, &["g.txt", "rows seem to be markers", "Transpose"]);
    }
    folder.write("t.xlsx", b"PK\x03\x04\x14\0\x06\0\x08\0rs101\n");
    for option in ["--exclude", "--pheno", "--keep", "--genes"] {
        folder.assert_fails(&format!("scan p {option} t.xlsx"), 1, &["t.xlsx", "workbook", "CSV"]);
    }
}

#[test]
fn a_fam_may_have_more_or_fewer_columns_and_batches_in_its_sixth() {
    let case = Case::new(false);
    let write = |row| case.folder.write("p.fam", case.register.file("", row));
    write("{id} {id} 0 0 0 {plink} {age}.5");
    case.assert_plain("p");
    case.assert_with_age("p --covar-name PHENO2");
    write("{id} {id} 0 0 0");
    case.assert_plain("p --pheno tidy.csv --pheno-name status");
    write("# {id} {id} 0 0 1 {plink}");
    case.assert_refused("p", &["a .fam line has 6 columns"]);
    write("{id} {id} 0 0 0 Batch_b#");
    assert!(
        case.folder.interloci("qc p --maf 0.05").contains("column 6 of p.fam are not a status")
    );
    case.folder.interloci("ld p");
    case.assert_refused("p", &["\"Batch_b1\""]);
}

#[test]
fn a_prefix_of_two_formats_is_ambiguous_and_a_given_companion_is_used() {
    let case = Case::new(false);
    case.folder.write("second.fam", case.folder.read("p.fam"));
    case.folder.write("p.fam", case.register.file("", "{id} {id} 0 0 0 {age}"));
    case.assert_plain("p.bed second.fam");
    case.folder.write("p.ped", "");
    case.assert_refused("p", &["p.bed", "p.ped"]);
}

#[test]
fn a_vcfs_probabilities_and_haplotypes_are_read_as_its_specification_has_them() {
    let register = Register::new(false);
    let read = |format, codes| spelt(&read_one("s.vcf", register.vcf(format, codes)).unwrap());
    let (whole, without_hets) =
        (read("GT", ["0/0", "0/1", "1/1"]), read("GT", ["0/0", "./.", "1/1"]));
    assert_eq!(read("GP", ["0,30,255", "40,0.01,35", "255,30,0"]), whole);
    assert_eq!(read("HDS", ["0,0.01", "0.98,0", "1,1"]), whole);
    for unsure in ["0.333,0.333,0.333", "0.5,0,0.5", "0,1,."] {
        assert_eq!(read("GP", ["1,0,0", unsure, "0,0,1"]), without_hets, "{unsure}");
    }
    let on_x = |format, codes| register.vcf(format, codes).replace("\n1\t100", "\nX\t100");
    let haploid = read_one("s.vcf", on_x("DS:GP", ["0:1,0", "1:0,1,0", "1:0,1"])).unwrap();
    assert_eq!(spelt(&haploid)[0], whole[0]);

    let folder = register.folder();
    folder.write("x.vcf", on_x("DS", COUNTS));
    assert!(folder.interloci("qc x.vcf").contains("1 record on X, Y or MT had only DS"));
    folder.assert_fails("qc x.vcf --chr X", 1, &["haploid", "--update-sex"]);
    folder.write("x.vcf", register.vcf("GT:DS", ["0/0:0", "./.:0.7", "1/1:2"]));
    let called = register.0.iter().flat_map(|one| one.calls).filter(|&call| call != 1).count();
    let rate = format!("The call rate is {}%", (called as f64 * 2.5).floor() / 10.0);
    assert!(folder.interloci("scan x.vcf --pheno tidy.csv --pheno-name status").contains(&rate));
}

#[test]
fn records_that_failed_their_filter_are_left_out_in_every_format() {
    let folder = Register::new(false).folder();
    let declared = "##FILTER=<ID=q10,Description=\"\">\n##FORMAT=<ID=GT,Number=1,Type=String,Description=\"\">\n";
    let contigs: String = (1..=5).map(|at| format!("##contig=<ID={at}>\n")).collect();
    folder.write(
        "f.vcf",
        folder
            .read("s.vcf")
            .replacen("PASS", "q10", 1)
            .replace("#CHROM", &format!("{declared}{contigs}#CHROM")),
    );
    let mut inputs = vec!["f.vcf"];
    if !skipped("plink") {
        folder.plink2("--vcf f.vcf --make-pgen --out f");
        folder.run("bcftools", "view -Ob -o f.bcf f.vcf");
        inputs.extend(["f.pgen", "f.bcf"]);
    }
    for input in inputs {
        let summary = folder.interloci(&format!("qc {input}"));
        assert!(
            summary.contains("and 4 variants.") && summary.contains("1 record failed"),
            "{summary}"
        );
        assert!(!folder.read("interloci.bim").contains("rs101"));
        assert!(folder.interloci(&format!("qc {input} --keep-failed")).contains("and 5 variants."));
    }
}

#[test]
fn accessions_and_loose_contigs_of_other_chromosomes_are_not_autosomes() {
    let folder = Register::new(false).folder();
    let names = [
        ("3", "NC_000023.11"),
        ("4", "NC_012920.1"),
        ("5", "chrY_KI270740v1_random"),
        ("2", "NC_000002.12"),
    ];
    let renamed =
        |vcf: String, (old, new)| vcf.replace(&format!("\n{old}\t"), &format!("\n{new}\t"));
    folder.write("s.vcf", names.into_iter().fold(folder.read("s.vcf"), renamed));
    assert!(folder.interloci(&format!("scan {TIDY}")).contains("3 non-autosomal variants"));
    assert!(folder.interloci("qc s.vcf --chr 2,X").contains("and 2 variants."));
}

#[test]
fn every_kind_of_gene_in_a_gff3_counts() {
    let folder = Register::new(false).folder();
    let kinds = (1..).zip(["gene", "pseudogene", "protein_coding_gene", "ncRNA_gene", "exon"]);
    let line = |(at, kind)| format!("{at}\tx\t{kind}\t50\t150\t.\t+\t.\tID=g{at}\n");
    folder.write("genes.gff3", kinds.map(line).collect::<String>());
    assert!(folder.interloci("qc p --genes genes.gff3").contains("and 4 variants."));
}

#[test]
fn its_own_tables_read_back_whatever_the_names() {
    let mut register = Register::new(false);
    register.0.iter_mut().zip(["-1", "+2", "=3"]).for_each(|(one, id)| one.id = id.into());
    let folder = register.folder();
    folder.write("p.bim", folder.read("p.bim").replace("rs101", "-rs1").replace("rs102", "NA"));
    folder.interloci("scan p --pcs 1 --adjust none --out first");
    let again = scanned(&folder, "p --pairs first.pairs.tsv --covar first.pcs.tsv");
    assert!(again.len() == 10 && again.iter().all(|pair| pair.contains(" 80 ")), "{again:?}");
}

#[test]
fn a_zstandard_frame_that_is_to_be_skipped_is() {
    let vcf = Register::new(false).vcf("GT", ["0/0", "0/1", "1/1"]);
    let skippable = [0x50, 0x2a, 0x4d, 0x18, 4, 0, 0, 0, 9, 9, 9, 9];
    let frame = |text: &str| {
        // One raw block, which is the last, in a window of a megabyte.
        let block = (8 * text.len() as u32 + 1).to_le_bytes();
        [&skippable[..], &[0x28, 0xb5, 0x2f, 0xfd, 0, 0x50], &block[..3], text.as_bytes()].concat()
    };
    let files = vec![("s.vcf.zst".into(), [frame(&vcf[..900]), frame(&vcf[900..])].concat())];
    let study = read_with(&files, &InputOptions::default()).unwrap();
    assert_eq!(spelt(&study), spelt(&read_one("s.vcf", vcf).unwrap()));
}

#[cfg(unix)]
#[test]
fn pipes_are_read_like_files() {
    let case = Case::new(false);
    case.folder.write("g.csv", case.register.table("id", "{id}", |_| COUNTS));
    let program = interloci_tests::programs::interloci();
    for start in [
        "cat s.vcf | \"$0\" scan /dev/stdin",
        "\"$0\" scan <(cat g.csv)",
        "mkfifo named.vcf; cat s.vcf >named.vcf & timeout 60 \"$0\" scan named.vcf --chr 1-5",
    ] {
        let script = format!("{start} --pheno <(cat tidy.csv) --pheno-name status --out piped");
        let output = case.folder.command("bash", "-c").arg(script).arg(&program).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let best = &case.folder.table("piped.pairs.tsv")[0];
        assert_eq!([&best["snp1"], &best["snp2"], &best["n"]], ["rs101", "rs102", "80"]);
    }
}

#[test]
fn hwe_on_inbred_lines_says_why_so_many_fail() {
    let register = Register::new(false);
    let folder = register.folder();
    let lines = register.vcf("GT", ["0/0", "1/1", "1/1"]);
    let (inbred, outbred) =
        (lines.rsplit_once("\n5\t").unwrap().0.to_owned(), folder.read("s.vcf"));
    folder.write("s.vcf", format!("{inbred}\n{}\n", outbred.lines().last().unwrap()));
    assert!(folder.interloci("qc s.vcf --hwe 1e-6").contains("inbred lines"));
    assert!(!folder.interloci("qc p --hwe 1e-6").contains("inbred"));
}

#[test]
fn penetrances_may_have_decimal_commas_and_scenarios_an_upper_case_suffix() {
    let folder = Folder::default();
    let table = "0.01;0.02;0.01\n0.02;0.15;0.02\n0.01;0.02;0.25\n";
    for (name, text) in [("a", table.replace(';', ",")), ("b", table.replace('.', ","))] {
        folder.write("p.csv", text);
        folder
            .interloci(&format!("simulate --penetrance p.csv --snps 5 --samples 100 --out {name}"));
    }
    assert_eq!(folder.json("a.json"), folder.json("b.json"));
    folder.write("sc.TOML", "methods = [\"interaction\"]\nsnps = 10\nreplicates = 3\n");
    folder.interloci("power sc.TOML");
}
