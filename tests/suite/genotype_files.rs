//! PLINK files as people have them, whole and damaged.

use std::fs;

use interloci_tests::programs::Folder;
use interloci_tests::studies::Shape;

const SCAN: &str = "scan study --test association";

fn folder() -> Folder {
    Folder::with(
        &Shape { missing_calls: 0.02, missing_traits: 0.05, ..Shape::new(23, 103) }.draw().study(),
    )
}

fn without_last_lines(text: &str, count: usize) -> String {
    text.lines().take(text.lines().count() - count).map(|line| format!("{line}\n")).collect()
}

#[test]
fn a_damaged_bed_is_named_with_its_fault() {
    let folder = folder();
    let bed = fs::read(folder.path("study.bed")).unwrap();
    let faults: [(Vec<u8>, &str); 6] = [
        (bed[..bed.len() - 5].to_vec(), "truncated"),
        (bed[..bed.len() - 26].to_vec(), "holds 22 variants"),
        ([&bed[..], &[0]].concat(), "another study"),
        (Vec::new(), "empty"),
        (b"chr1\t100\t200\n".to_vec(), "not a PLINK .bed"),
        ([&[0x6c, 0x1b, 0], &bed[3..]].concat(), "sample-major"),
    ];
    for (content, cause) in faults {
        folder.write("study.bed", content);
        folder.assert_fails(SCAN, 1, &["study.bed", cause]);
    }
}

#[test]
fn a_bim_or_fam_of_another_length_is_named() {
    let cuts = [
        ("study.bim", 1, "holds 23 variants"),
        ("study.fam", 8, "101 to 104 samples"),
        // The .bed has the same length for 102 samples as for 103.
        ("study.fam", 1, "more than the 102 samples"),
    ];
    for (name, lines, cause) in cuts {
        let folder = folder();
        folder.write(name, without_last_lines(&folder.read(name), lines));
        folder.assert_fails(SCAN, 1, &[name, cause]);
    }
}

#[test]
fn a_bad_line_is_named_with_its_number() {
    let faults = [
        ("study.bim", "snp3\t0\t0", "snp3\t0", "line 3: a .bim line has 6 columns"),
        ("study.bim", "snp3\t0\t0", "snp3\t0\t1,000", "line 3: the position \"1,000\""),
        ("study.fam", "i1\t0\t0\t0\t2", "i1\t0\t0\t0", "line 2: a .fam line has 6 columns"),
        (
            "study.fam",
            "i1\t0\t0\t0\t2",
            "i1\t0\t0\t0\tsick",
            "line 2: the trait mixes numbers with words",
        ),
    ];
    for (name, good, bad, cause) in faults {
        let folder = folder();
        folder.write(name, folder.read(name).replacen(good, bad, 1));
        folder.assert_fails(SCAN, 1, &[name, cause]);
    }
}

#[test]
fn an_absent_or_empty_file_is_named() {
    for name in ["study.bed", "study.bim", "study.fam"] {
        let folder = folder();
        folder.write(name, "");
        folder.assert_fails(SCAN, 1, &[name]);
        fs::remove_file(folder.path(name)).unwrap();
        folder.assert_fails(SCAN, 1, &["cannot read", name]);
    }
    let folder = Folder::default();
    folder.write("calls.vcf", "##fileformat=VCFv4.2\n");
    folder.assert_fails("2lomb calls.vcf", 1, &["calls.vcf", "#CHROM"]);
}

#[test]
fn a_study_without_both_classes_or_two_snps_is_refused() {
    let folder = folder();
    let fam = folder.read("study.fam");
    folder.write("study.fam", fam.replace("\t2\n", "\t1\n"));
    folder.assert_fails(SCAN, 1, &["0 cases"]);
    folder.write("study.fam", fam.replace("\t2\n", "\t-9\n").replace("\t1\n", "\t-9\n"));
    folder.assert_fails(SCAN, 1, &["study.fam", "--pheno"]);
    folder.write("study.fam", fam);
    folder.write("study.bim", folder.read("study.bim").replace("0\tsnp", "X\tsnp"));
    folder.assert_fails(SCAN, 1, &["two autosomal variants"]);
}

#[test]
fn files_as_editors_save_them_give_the_same_tables() {
    let changes: [fn(&str) -> String; 6] = [
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\t', "   "),
        |text| text.replace('\n', " \t\n\n"),
        |text| text.trim_end().to_owned(),
    ];
    let clean = folder();
    clean.interloci(SCAN);
    for change in changes {
        let folder = folder();
        for name in ["study.bim", "study.fam"] {
            folder.write(name, change(&folder.read(name)));
        }
        folder.interloci(SCAN);
        assert_eq!(folder.read("interloci.pairs.tsv"), clean.read("interloci.pairs.tsv"));
    }
}

#[test]
fn a_header_in_the_fam_is_not_a_sample() {
    let folder = folder();
    folder.interloci(&format!("{SCAN} --out clean"));
    folder.write("study.fam", format!("FID IID PAT MAT SEX PHENO\n{}", folder.read("study.fam")));
    folder.interloci(SCAN);
    assert_eq!(folder.read("interloci.pairs.tsv"), folder.read("clean.pairs.tsv"));
}
