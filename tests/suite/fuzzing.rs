//! Damaged files give a study or a message of one line, and never a panic.

use std::fs;

use interloci::formats::Fileset;
use interloci::options::{InputOptions, QcOptions};
use interloci::{Analysis, Request};
use interloci_tests::exports::{Memory, opener};
use interloci_tests::programs::Folder;
use interloci_tests::skipped;
use interloci_tests::studies::Shape;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const GENES: &str =
    "##gff-version 3\n1\tx\tgene\t1\t90\t.\t+\t.\tID=g1;Name=A%20B\n1\t50\t400\tC\t0\t-\n";
const PIECES: [&[u8]; 14] = [
    b"\t",
    b" ",
    b"\n",
    b"\r",
    b",",
    b"\"",
    b"/",
    b":",
    b"#",
    b"0",
    b"4294967295",
    b"\xff\xff\xff\x7f",
    b"\0",
    "é".as_bytes(),
];

fn specimens() -> Vec<Memory> {
    let mut plain = Shape { missing_calls: 0.05, ..Shape::new(6, 70) }.draw();
    plain.places = (1..=6).map(|at| ("1".into(), 10 * at)).collect();
    let (mut all, folder) = (plain.in_every_format(), Folder::with(&plain.study()));
    let mut sets = vec![vec!["study.bed", "study.bim", "study.fam"]];
    if !skipped("plink") {
        let vcf = plain
            .vcf("GT", ["\t0/0", "\t0/2", "\t1/3", "\t./."])
            .replace("\tC\tA\t", "\tC\tA,G,T\t");
        folder.write("m.vcf", vcf);
        folder.plink2("--vcf m.vcf --make-pgen --out m");
        folder.plink2("--pfile m --export bcf --out m");
        folder.plink2("--bfile study --make-pgen vzs --out p");
        folder.run("bcftools", "view -Ou -o u.bcf m.bcf");
        let mut bare = Vec::new();
        std::io::copy(
            &mut flate2::read::MultiGzDecoder::new(fs::File::open(folder.path("m.bcf")).unwrap()),
            &mut bare,
        )
        .unwrap();
        folder.write("u.bcf", bare);
        sets.extend([
            vec!["m.pgen", "m.pvar", "m.psam"],
            vec!["p.pgen", "p.pvar.zst", "p.psam"],
            vec!["m.bcf"],
            vec!["u.bcf"],
        ]);
    }
    let load = |name: &&str| (name.to_string(), fs::read(folder.path(name)).unwrap());
    all.extend(sets.iter().map(|names| names.iter().map(load).collect()));
    let lists =
        [("genes", GENES), ("keep", "f0 i0\nf0 i1\nf1 i2\n"), ("pheno", "IID,y\ni0,1\ni1,2\n")];
    all.push(
        [all[0].clone(), lists.map(|(name, text)| (name.into(), text.into())).to_vec()].concat(),
    );
    all
}

#[test]
fn no_damage_makes_a_reader_panic() {
    let edits = prop::collection::vec((any::<Index>(), any::<Index>(), 0..5_u8, any::<u8>()), 1..5);
    for specimen in specimens() {
        let mut options = InputOptions { memory: Some(100), ..InputOptions::default() };
        let named =
            |name: &str| specimen.iter().any(|(file, _)| file == name).then(|| name.to_owned());
        (options.filters.genes, options.filters.keep, options.traits.pheno) =
            (named("genes"), named("keep"), named("pheno"));
        let read = |files: &Memory| {
            let (open, request) = (opener(files), Request::Qc(QcOptions::default()));
            Analysis::read(request, &Fileset::find(&[&files[0].0], &open)?, &options, &open, drop)
        };
        read(&specimen).unwrap();
        let config = Config {
            cases: 1500,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        };
        let damage = |edits: Vec<(Index, Index, u8, u8)>| {
            let mut files = specimen.clone();
            for (file, place, kind, byte) in edits {
                let bytes = &mut files[file.index(specimen.len())].1;
                let (at, piece) =
                    (place.index(bytes.len() + 1), PIECES[usize::from(byte) % PIECES.len()]);
                let rest = bytes.len() - at;
                let (length, new) = [
                    (1, std::slice::from_ref(&byte)),
                    (piece.len(), piece),
                    (0, piece),
                    (byte.into(), &[]),
                    (rest, &[]),
                ][usize::from(kind)];
                bytes.splice(at..at + length.min(rest), new.to_vec());
            }
            if let Err(error) = read(&files) {
                prop_assert!(!error.to_string().contains('\n'), "{error}");
            }
            Ok(())
        };
        TestRunner::new(config)
            .run(&edits, damage)
            .unwrap_or_else(|failure| panic!("{}: {failure}", specimen[0].0));
    }
}
