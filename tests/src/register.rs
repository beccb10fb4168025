//! A small study whose files a test writes in its own way, to compare with the tidy ones.

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::programs::{Folder, Rows};

pub const SAMPLES: usize = 80;
const SNPS: usize = 5;

/// What is known of one sample.
#[derive(Clone)]
pub struct Person {
    pub id: String,
    /// From 1, in an order of its own. It matches numeric IDs by chance.
    pub plot: usize,
    pub status: usize,
    pub age: usize,
    pub calls: [usize; SNPS],
}

/// The samples in the order of the genotypes.
pub struct Register(pub Vec<Person>);

impl Register {
    /// With the IDs S001 and so on, or else with the numbers 1 to 80 in a random order.
    pub fn new(has_numeric_ids: bool) -> Self {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        let [mut numbers, mut plots] = [(); 2].map(|()| Vec::from_iter(1..=SAMPLES));
        numbers.shuffle(rng);
        plots.shuffle(rng);
        let person = |(number, plot): (usize, usize)| {
            let calls = [(); SNPS].map(|()| rng.random_range(0..2) + rng.random_range(0..2));
            let status = usize::from(rng.random_bool([0.1, 0.9][(calls[0] + calls[1]) % 2]));
            let id = if has_numeric_ids { number.to_string() } else { format!("S{number:03}") };
            Person { id, plot, status, age: rng.random_range(20..70), calls }
        };
        Self(numbers.into_iter().zip(plots).map(person).collect())
    }

    /// A header and a line for each sample. In `row`, `#` is the line's number and `{id}` and the like its values.
    pub fn file(&self, header: &str, row: &str) -> String {
        self.lines(header, |number, one| {
            let values = [
                ("#", number),
                ("{plot}", one.plot),
                ("{status}", one.status),
                ("{age}", one.age),
                ("{plink}", one.status + 1),
            ];
            let filled =
                |row: String, (key, value): (&str, usize)| row.replace(key, &value.to_string());
            values.into_iter().fold(row.replace("{id}", &one.id), filled)
        })
    }

    pub fn lines(&self, header: &str, row: impl Fn(usize, &Person) -> String) -> String {
        let rows = (1..).zip(&self.0).map(|(number, one)| row(number, one));
        let header = (!header.is_empty()).then(|| header.to_owned());
        header.into_iter().chain(rows).map(|line| line + "\n").collect()
    }

    /// The same with genotypes after the commas, each SNP in the `codes` that it is given.
    pub fn table(
        &self,
        header: &str,
        row: &str,
        codes: impl Fn(usize) -> [&'static str; 3],
    ) -> String {
        let names: String = (0..SNPS).map(|snp| format!(",rs{}", 101 + snp)).collect();
        let calls = |one: &Person| -> String {
            (0..SNPS).map(|snp| format!(",{}", codes(snp)[one.calls[snp]])).collect()
        };
        let ends = [names].into_iter().chain(self.0.iter().map(calls));
        self.file(header, row)
            .lines()
            .zip(ends)
            .map(|(start, end)| format!("{start}{end}\n"))
            .collect()
    }

    pub fn vcf(&self, format: &str, codes: [&str; 3]) -> String {
        let ids: String = self.0.iter().map(|one| format!("\t{}", one.id)).collect();
        let record = |snp: usize| {
            let calls: String =
                self.0.iter().map(|one| format!("\t{}", codes[one.calls[snp]])).collect();
            format!("{}\t100\trs{}\tC\tA\t.\tPASS\t.\t{format}{calls}\n", snp + 1, 101 + snp)
        };
        let header = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT";
        format!("{header}{ids}\n{}", (0..SNPS).map(record).collect::<String>())
    }

    /// A folder with `s.vcf`, the PLINK files `p`, whose FID is the IID, and `tidy.csv` with all values.
    pub fn folder(&self) -> Folder {
        let folder = Folder::default();
        folder.write("s.vcf", self.vcf("GT", ["0/0", "0/1", "1/1"]));
        folder.write("tidy.csv", self.file("IID,status,age", "{id},{status},{age}"));
        folder.interloci("qc s.vcf --out p");
        folder.write("p.fam", self.file("", "{id} {id} 0 0 0 {plink}"));
        folder
    }
}

/// What a scan gives each pair, apart from how the input spells its alleles and places.
#[track_caller]
pub fn scanned(folder: &Folder, arguments: &str) -> Vec<String> {
    folder.interloci(&format!("scan {arguments} --adjust none"));
    let rows: Rows = folder.table("interloci.pairs.tsv");
    rows.iter().map(|row| ["snp1", "snp2", "n", "stat"].map(|name| &*row[name]).join(" ")).collect()
}
