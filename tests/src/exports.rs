//! A study in each text format, written here from the formats' descriptions.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Write};

use interloci::formats::{self, Fileset};
use interloci::options::InputOptions;
use interloci::study::{GenotypeSource, MISSING, Study};

use crate::studies::Plain;

/// Files in memory, by name. The first names the study.
pub type Memory = Vec<(String, Vec<u8>)>;

pub fn opener(files: &Memory) -> impl Fn(&str) -> io::Result<Cursor<Vec<u8>>> {
    let files: BTreeMap<_, _> = files.iter().cloned().collect();
    move |name| files.get(name).cloned().map(Cursor::new).ok_or(io::ErrorKind::NotFound.into())
}

pub fn read_with(files: &Memory, options: &InputOptions) -> Result<Study, String> {
    let open = opener(files);
    Fileset::find(&[&files[0].0], &open)
        .and_then(|filesets| formats::read(&filesets, options, &open))
        .map_err(|error| error.to_string())
}

pub fn read_one(name: &str, content: impl AsRef<[u8]>) -> Result<Study, String> {
    read_with(&vec![(name.to_owned(), content.as_ref().to_vec())], &InputOptions::default())
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Each variant's calls as sorted alleles, such as `A/C`, or `.` if missing: the same whichever
/// allele a format counts.
pub fn spelt(study: &Study) -> Vec<Vec<String>> {
    let of_variant = |(at, variant): (u32, &interloci::study::Variant)| {
        let [counted, other] = variant.alleles.each_ref().map(|allele| &**allele);
        let spellings =
            [[other, other], [other.min(counted), other.max(counted)], [counted, counted]];
        let calls = study.genotypes().calls(at);
        let spell = |sample| {
            spellings.get(usize::from(calls.get(sample))).map_or(".".into(), |pair| pair.join("/"))
        };
        (0..study.samples().len()).map(spell).collect()
    };
    (0..).zip(study.variants()).map(of_variant).collect()
}

impl Plain {
    fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
        (0..count).map(|at| line(at) + "\n").collect()
    }

    fn of_sample(&self, sample: usize, spellings: [&str; 4]) -> String {
        self.calls.iter().map(|calls| spellings[usize::from(calls[sample])]).collect()
    }

    fn of_variant(&self, variant: usize, spellings: [&str; 4]) -> String {
        self.calls[variant].iter().map(|&call| spellings[usize::from(call)]).collect()
    }

    fn fam_line(&self, sample: usize) -> String {
        let status = self.classes[sample].map_or(-9, |class| class as i32 + 1);
        format!("f{} i{sample} 0 0 0 {status}", sample / 2)
    }

    fn site(&self, at: usize) -> String {
        format!("{} {} 0 {}", self.places[at].0, Self::name(at), self.places[at].1)
    }

    pub fn vcf(&self, format: &str, spellings: [&str; 4]) -> String {
        let samples: String =
            (0..self.classes.len()).map(|at| format!("\tf{}_i{at}", at / 2)).collect();
        let record = |at: usize| {
            let ((chromosome, position), id) = (&self.places[at], Self::name(at));
            format!(
                "{chromosome}\t{position}\t{id}\tC\tA\t.\t.\t.\t{format}{}",
                self.of_variant(at, spellings)
            )
        };
        format!(
            "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT{samples}\n{}",
            Self::lines(self.calls.len(), record)
        )
    }

    /// With commas, an ID, two covariates and the trait before the genotypes.
    pub fn table(&self, spellings: [&str; 4]) -> String {
        let names: String =
            (0..self.calls.len()).map(|at| format!(",{}", Self::name(at))).collect();
        let row = |at: usize| {
            let status = self.classes[at].map_or("NA", |class| ["control", "case"][class]);
            format!("i{at},{}.5,{},{status}{}", 20 + at % 50, at % 2, self.of_sample(at, spellings))
        };
        format!("id,age,treated,status{names}\n{}", Self::lines(self.classes.len(), row))
    }

    /// The study in every text format and in several spellings of each.
    pub fn in_every_format(&self) -> Vec<Memory> {
        let (samples, variants) = (self.classes.len(), self.calls.len());
        let (map, fam) = (
            Self::lines(variants, |at| self.site(at)),
            Self::lines(samples, |at| self.fam_line(at)),
        );
        let mut all = Vec::new();
        for letters in [
            [" C C", " A C", " A A", " 0 0"],
            ["\tC C", "\tC A", "\tA A", "\tN N"],
            ["  CC", " AC", " AA", " 00"],
        ] {
            let ped = Self::lines(samples, |at| self.fam_line(at) + &self.of_sample(at, letters));
            let tped = Self::lines(variants, |at| self.site(at) + &self.of_variant(at, letters));
            all.extend([
                vec![("s.ped", ped), ("s.map", map.clone())],
                vec![("s.tped", tped), ("s.tfam", fam.clone())],
            ]);
        }
        for counts in [[" 0", " 1", " 2", " NA"], [" 0.02", " 1.1", " 1.95", " 0.5"]] {
            let names: String =
                (0..variants).map(|at| format!(" {}_A(/C)", Self::name(at))).collect();
            let rows = Self::lines(samples, |at| self.fam_line(at) + &self.of_sample(at, counts));
            all.push(vec![("s.raw", format!("FID IID PAT MAT SEX PHENOTYPE{names}\n{rows}"))]);
            let names: String = (0..samples).map(|at| format!(" f{}_i{at}", at / 2)).collect();
            let rows = Self::lines(variants, |at| {
                format!("{} A C{}", self.site(at), self.of_variant(at, counts))
            });
            all.push(vec![(
                "s.traw",
                format!("CHR SNP (C)M POS COUNTED ALT{names}\n{rows}").replace(' ', "\t"),
            )]);
        }
        let records = [
            ("GT", ["\t0/0", "\t1|0", "\t1/1", "\t./."]),
            ("GT:DP", ["\t0:7", "\t0/1:12", "\t1", "\t./1:."]),
            ("DS", ["\t0", "\t0.904", "\t2.000", "\t."]),
            ("DP:GP", ["\t5:1,0,0", "\t9:0.02,0.95,0.03", "\t3:0,0.1,0.9", "\t1:0.5,0.4,0.1"]),
        ];
        all.extend(records.map(|(format, cells)| vec![("s.vcf", self.vcf(format, cells))]));
        let cells = [
            [",CC", ",CA", ",AA", ","],
            [",\"c/c\"", ",\"a/c\"", ",\"a/a\"", ",NA"],
            [",C C", ",A C", ",A A", ",--"],
        ];
        all.extend(cells.map(|cells| vec![("s.csv", self.table(cells))]));
        let in_memory = |files: Vec<(&str, String)>| {
            files.into_iter().map(|(name, text)| (name.to_owned(), text.into_bytes())).collect()
        };
        all.into_iter().map(in_memory).collect()
    }

    /// The calls, each counting the allele that its variant's first homozygote has not.
    pub fn unoriented(&self) -> Vec<Vec<u8>> {
        let orient = |calls: &Vec<u8>| {
            let flips = calls.iter().find(|&&call| call % 2 == 0) == Some(&2);
            calls
                .iter()
                .map(|&call| if flips && call != MISSING { 2 - call } else { call })
                .collect()
        };
        self.calls.iter().map(orient).collect()
    }
}
