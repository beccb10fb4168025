//! Every genotype format gives the same study.

use std::fs;

use interloci::options::InputOptions;
use interloci_tests::exports::{gzip, read_one, read_with, spelt};
use interloci_tests::programs::{Folder, format_sample, public_data};
use interloci_tests::skipped;
use interloci_tests::studies::{self, Plain, Shape};

fn plain(snps: usize, samples: usize) -> Plain {
    let mut plain =
        Shape { missing_calls: 0.03, missing_traits: 0.05, ..Shape::new(snps, samples) }.draw();
    plain.places = (0..snps as i64)
        .map(|at| (format!("{}", 1 + 2 * at / snps as i64), 100 * (at + 1)))
        .collect();
    plain
}

#[test]
fn every_text_format_gives_the_calls_that_were_written() {
    // The second spans many slabs, and the third has lines longer than one.
    for (snps, samples) in [(23, 67), (700, 1100), (150_000, 4)] {
        let plain = plain(snps, samples);
        let expected = spelt(&plain.study());
        for mut files in plain.in_every_format() {
            if snps == 23 {
                files[0].1 = gzip(
                    &String::from_utf8_lossy(&files[0].1).replace('\n', "\r\n\r\n").into_bytes(),
                );
                files[0].0 += ".gz";
            }
            let study = read_with(&files, &InputOptions::default()).unwrap();
            assert!(spelt(&study) == expected, "{} at {snps}", files[0].0);
            assert_eq!(study.variants()[snps - 1].id, Plain::name(snps - 1));
        }
    }
}

#[test]
fn the_binary_formats_that_plink2_and_bcftools_write_give_the_same_calls() {
    if skipped("plink") {
        return;
    }
    // At 256 samples an ID in a .pgen grows to two bytes; past 65,536 variants its header has blocks.
    for (snps, samples) in [(300, 255), (300, 256), (900, 2100), (70_000, 40)] {
        let study = plain(snps, samples).study();
        let folder = Folder::with(&study);
        folder.plink2("--bfile study --make-pgen vzs --out a");
        folder.plink2("--bfile study --make-pgen format=2 --out b");
        folder.plink2("--bfile study --export vcf bgz --out c");
        folder.plink2("--bfile study --export bcf --out d");
        folder.run("bcftools", "view -Ou -o e.bcf c.vcf.gz");
        for name in ["a.pgen", "b", "c.vcf.gz", "d.bcf", "e.bcf"] {
            assert!(
                spelt(&studies::read(folder.path(name))) == spelt(&study),
                "{name} at {samples}"
            );
        }
    }
}

const ODD_VCF: &str = "##fileformat=VCFv4.3
##contig=<ID=chr1>
##contig=<ID=scaffold_3>
##FORMAT=<ID=GT,Number=1,Type=String,Description=\"Genotype\">
##FORMAT=<ID=DS,Number=1,Type=Float,Description=\"Dosage\">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description=\"Depth\">
#CHROM|POS|ID|REF|ALT|QUAL|FILTER|INFO|FORMAT|a|b b|c,é|d|e
chr1|10|half|A|G|.|.|.|GT|./1|0/.|0/1|.|1/1
chr1|20|ploidy|A|G|.|.|.|GT|0|1|0/0/1|0/1|./.
chr1|30|.|A|G,T|.|.|.|GT|0/2|2/2|0/1|0/0|1/2
chr1|40|no_ref|A|G,TT|.|.|.|GT:DP|1/2:3|2/2:3|1/1:.|0/1:9|1/2
scaffold_3|5|dosage|A|G|.|.|.|DS|0.05|0.5|1.9|.|1
scaffold_3|6|depth|A|G|.|.|.|DP|1|2|3|4|5
";

#[test]
fn odd_calls_never_become_reference_calls() {
    let folder = Folder::default();
    folder.write("odd.vcf", ODD_VCF.replace('|', "\t"));
    let mut names = vec!["odd.vcf"];
    if !skipped("plink") {
        folder.run("bcftools", "view -Ob -o odd.bcf odd.vcf");
        names.push("odd.bcf");
    }
    for name in names {
        let study = studies::read(folder.path(name));
        let calls: Vec<_> = spelt(&study).iter().map(|calls| calls.join(" ")).collect();
        let expected = [
            ". . A/G . G/G",
            "A/A G/G . A/G .",
            "A/T T/T . A/A .",
            "G/TT TT/TT G/G . G/TT",
            "A/A . G/G . A/G",
        ];
        assert_eq!(calls, expected, "{name}");
        assert_eq!((&*study.variants()[2].id, &*study.samples()[2].id), ("chr1:30:A:G,T", "c,é"));
        let summary = folder.interloci(&format!("qc {name}"));
        for note in
            ["2 variants had a third allele", "1 record had no genotypes", "1 dosage lay over"]
        {
            assert!(summary.contains(note), "{summary}");
        }
        assert_eq!(spelt(&studies::read(folder.path("interloci.bed"))), spelt(&study));
    }
}

#[test]
fn multiallelic_records_of_a_pgen_agree_with_their_vcf() {
    if skipped("plink") {
        return;
    }
    let samples: String = (0..300).map(|at| format!("\ts{at}")).collect();
    let mut vcf = format!(
        "##fileformat=VCFv4.3\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT{samples}\n"
    );
    for (at, (alternates, rarity)) in
        [2, 3, 4, 5, 9, 20].into_iter().flat_map(|count| [(count, 1), (count, 70)]).enumerate()
    {
        let names: Vec<_> = (1..=alternates).map(|length| "T".repeat(length)).collect();
        let allele = |seed: usize| {
            if seed.is_multiple_of(rarity) {
                seed * seed / 7 % (alternates + 1)
            } else {
                seed / 3 % 2
            }
        };
        let calls: String = (0..300)
            .map(|sample| format!("\t{}|{}", allele(sample), allele(sample / 2 + at)))
            .collect();
        vcf += &format!("1\t{}\tv{at}\tA\t{}\t.\t.\t.\tGT{calls}\n", at + 1, names.join(","));
    }
    let folder = Folder::default();
    folder.write("m.vcf", vcf);
    folder.plink2("--vcf m.vcf --make-pgen --out m");
    assert_eq!(
        spelt(&studies::read(folder.path("m.pgen"))),
        spelt(&studies::read(folder.path("m.vcf")))
    );
}

#[test]
fn a_ped_keeps_its_two_commonest_alleles_and_names_with_spaces() {
    let ped = "f 1\ta a\t0\t0\t1\t2\tT T\tAT AT\nf\tb\t0\t0\t2\t1\tA C\tA AT\nf\tc\t0\t0\tx\t1\tC C\tA 0\nf\td\t0\t0\t0\t2\tA A\tA A\n";
    let files = vec![("s.ped".into(), ped.into()), ("s.map".into(), "1 a 5\n1 b 6\n".into())];
    let study = read_with(&files, &InputOptions::default()).unwrap();
    assert_eq!(spelt(&study), [[".", "A/C", "C/C", "A/A"], ["AT/AT", "A/AT", ".", "A/A"]]);
    assert_eq!(study.samples()[0].id, "a a");
}

#[test]
fn alleles_coded_0_and_1_need_a_word() {
    let plain = plain(30, 80);
    let mut files = plain.in_every_format().swap_remove(0);
    let recoded = String::from_utf8_lossy(&files[0].1).replace(" 0 0 0 ", " x x x ");
    let recode = |line: &str| {
        let words: Vec<_> = line.split(' ').collect();
        format!(
            "{} {}\n",
            words[..6].join(" "),
            words[6..].join(" ").replace(['0', 'x'], "9").replace('A', "1").replace('C', "0")
        )
    };
    files[0].1 = recoded.lines().map(recode).collect::<String>().into();
    let mut options = InputOptions::default();
    assert!(read_with(&files, &options).unwrap_err().contains("--missing-genotype"));
    options.format.missing_genotype = Some("9".into());
    assert_eq!(Plain::of(&read_with(&files, &options).unwrap()).unoriented(), plain.unoriented());
}

#[test]
fn files_of_each_chromosome_make_one_study() {
    let plain = plain(40, 90);
    let folder = Folder::with(&plain.study());
    folder.interloci("scan study --out whole");
    let vcf = plain.vcf("GT", ["\t0/0", "\t0/1", "\t1/1", "\t./."]);
    let part = |chromosome: &'static str| {
        vcf.lines().filter(move |line| line.starts_with(['#']) || line.starts_with(chromosome))
    };
    let rotated = |line: &str| {
        let mut cells: Vec<_> = line.split('\t').collect();
        cells.get_mut(9..).into_iter().for_each(|samples| samples.rotate_left(7));
        cells.join("\t")
    };
    folder.write("1.vcf", part("1\t").collect::<Vec<_>>().join("\n"));
    folder.write("2.vcf", part("2\t").map(rotated).collect::<Vec<_>>().join("\n"));
    folder.interloci("scan 1.vcf 2.vcf --pheno study.fam");
    assert_eq!(folder.read("interloci.pairs.tsv"), folder.read("whole.pairs.tsv"));

    folder.write("3.vcf", folder.read("2.vcf").replace("f3_i7", "stranger"));
    folder.assert_fails("qc 1.vcf 3.vcf --out x", 1, &["3.vcf", "\"stranger\" is not in 1.vcf"]);
    folder.write("4.vcf", folder.read("1.vcf"));
    folder.assert_fails("qc 1.vcf 4.vcf --out x", 1, &["4.vcf", "\"snp1\" is in an earlier file"]);
    folder.assert_fails("scan 1.vcf --out x", 1, &["1.vcf", "--pheno"]);
}

#[test]
fn bad_input_is_named_with_its_line_and_cause() {
    let vcf = ODD_VCF.replace('|', "\t");
    let faults = [
        ("0/1\t.\t1/1", "0/1\t.", "line 8: the header names 5 samples, but this record has 4"),
        ("0/0/1", "0/x", "line 9: \"0/x\" of sample 3 is not a genotype"),
        ("0/0/1", "0/2", "line 9: a call has allele 2, but ALT lists 1"),
        ("1.9", "2.9", "line 12: \"2.9\" of sample 3 is not a dosage"),
        ("\t20\t", "\t2o\t", "line 9: POS"),
        ("#CHROM", "CHROM", "no header line"),
    ];
    for (good, bad, cause) in faults {
        let message = read_one("s.vcf", vcf.replacen(good, bad, 1)).unwrap_err();
        assert!(message.starts_with("s.vcf: ") && message.contains(cause), "{message}");
    }
    assert!(read_one("s.bgen", "x").unwrap_err().contains("`plink2 --bgen s.bgen"));
    let zipped = gzip(vcf.as_bytes());
    assert!(read_one("s.vcf.gz", &zipped[..zipped.len() - 9]).unwrap_err().contains("s.vcf.gz"));
}

#[test]
fn a_bgzipped_file_cut_between_blocks_is_refused() {
    if skipped("plink") {
        return;
    }
    let folder = Folder::with(&plain(30, 50).study());
    folder.plink2("--bfile study --export vcf bgz --out s");
    let whole = fs::read(folder.path("s.vcf.gz")).unwrap();
    assert!(read_one("s.vcf.gz", &whole[..whole.len() - 28]).unwrap_err().contains("truncated"));
}

#[test]
fn what_would_not_fit_is_refused_unless_a_filter_makes_it_fit() {
    let folder = Folder::with(&plain(3000, 2000).study());
    folder.assert_fails(
        "qc study --memory 1",
        1,
        &["study.bed: 3,000 variants of 2,000 samples need 2 MB", "--chr"],
    );
    assert!(folder.interloci("qc study --memory 1 --chr 2").contains("and 1,500 variants."));
    // Half a gigabyte without a line's end, in a few hundred kilobytes.
    folder.write("long.vcf.gz", gzip(&vec![b'x'; 1 << 20]).repeat(700));
    folder.assert_fails("qc long.vcf.gz", 1, &["long.vcf.gz", "limit of 512 MB"]);
}

#[test]
fn every_form_of_asthma_gives_the_pairs_of_the_bed() {
    let (Some(data), Some(converted)) = (public_data("asthma"), format_sample("converted")) else {
        return;
    };
    let folder = Folder::default();
    let pairs = |input: &str| {
        folder.interloci(&format!(
            "scan {input} --test interaction,compositional,regression --report-p 1"
        ));
        let mut rows = folder.table("interloci.pairs.tsv");
        // Some forms recode the alleles, or name only one.
        rows.iter_mut().for_each(|row| {
            row.retain(|name, _| !name.starts_with("allele") && !name.starts_with("other"))
        });
        rows
    };
    let expected = pairs(&format!("{data}/asthma"));
    assert_eq!(expected.len(), 3 * 51 * 50 / 2);
    assert!(pairs(&format!("{data}/asthma.csv")) == expected);
    for form in [".ped", "_12.ped", ".tped", ".raw", "_AD.raw", ".pgen"] {
        assert!(pairs(&format!("{converted}/asthma{form}")) == expected, "{form}");
    }
    for form in ["traw", "vcf.gz", "bcf"] {
        assert!(
            pairs(&format!("{converted}/asthma.{form} --pheno {data}/asthma.fam")) == expected,
            "{form}"
        );
    }
}

#[test]
fn the_public_pgen_sets_decode_to_what_plink2_exports() {
    let (Some(formats), false) = (format_sample(""), skipped("plink")) else { return };
    let folder = Folder::default();
    for set in ["pgen/all_ploidy", "pgen/chr21_phase3_start", "regenie/example"] {
        let zipped = if set.starts_with("pgen") { "vzs" } else { "" };
        // Without sexes PLINK 2 writes every call as it is stored.
        let study = studies::read(format!("{formats}{set}.pgen"));
        let ids: String = study
            .samples()
            .iter()
            .map(|sample| format!("{} {} NA\n", sample.family, sample.id))
            .collect();
        folder.write("sexes", format!("#FID IID SEX\n{ids}"));
        folder
            .plink2(&format!("--pfile {formats}{set} {zipped} --psam sexes --export vcf --out x"));
        let exported = studies::read(folder.path("x.vcf"));
        assert!(spelt(&study) == spelt(&exported), "{set}");
        // The export calls PAR1 and PAR2 X.
        let site = |variant: &interloci::study::Variant| (variant.id.clone(), variant.position);
        assert!(study.variants().iter().map(site).eq(exported.variants().iter().map(site)));
    }
}

#[test]
fn every_file_of_the_vcf_specification_is_read_or_holds_no_genotypes() {
    let Some(root) = format_sample("hts-specs") else { return };
    let folders = [
        "examples/vcf",
        "test/vcf/4.1/passed",
        "test/vcf/4.2/passed",
        "test/vcf/4.3/passed",
        "test/vcf/4.5/passed",
    ];
    let paths = folders.iter().flat_map(|folder| fs::read_dir(format!("{root}/{folder}")).unwrap());
    let mut read = 0;
    for path in
        paths.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "vcf")
    {
        let text = fs::read_to_string(&path).unwrap();
        let has_calls = |line: &&str| {
            !line.starts_with('#')
                && line.split('\t').nth(8).is_some_and(|keys| keys.starts_with("GT"))
        };
        let mut options = interloci::options::InputOptions::default();
        options.format.keep_failed = true;
        let files = vec![("s.vcf".into(), text.clone().into())];
        match (
            interloci_tests::exports::read_with(&files, &options),
            text.lines().filter(has_calls).count(),
        ) {
            (Ok(study), records) => {
                assert_eq!(study.variants().len(), records, "{path:?}");
                read += 1;
            }
            (Err(message), records) => assert!(
                records == 0
                    && (message.contains("no genotypes") || message.contains("no variants")),
                "{path:?}: {message}"
            ),
        }
    }
    assert!(read > 30);
}
