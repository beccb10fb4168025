//! What a file is probably for, when a user has only dropped it in.

use std::collections::HashSet;
use std::io::Read;

use serde::{Deserialize, Serialize};

use crate::column_names::{is_of_covariate, is_of_values, plain, rank_as_id};
use crate::fileset::{BYSTANDERS, format_of, split};
use crate::reader::Reader;
use crate::rows::{self, Row};
use crate::{Fileset, Format, numbers, stream, table, text};

/// What a file is used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The genotypes, or a companion of theirs such as a .bim.
    Genotypes,
    /// A table from which the trait is chosen. Its other columns can be covariates.
    Traits,
    /// A table of covariates.
    Covariates,
    /// A file for an option: a list of samples, variants or pairs, a fitted model, or settings.
    List,
    /// Genes, in BED, GFF3 or GTF.
    Genes,
    /// A file that is not used.
    Unused,
}

/// The role that a file's name and its first lines suggest.
pub fn guess(reader: &Reader, name: &str) -> Role {
    let (stem, extension) = split(name);
    let is_of_covariates = || {
        let mut words = name.split(|one: char| !one.is_alphabetic()).map(str::to_lowercase);
        plain(stem).contains("covar")
            || words.any(|word| ["cov", "covar", "pc", "pcs", "pca", "eigenvec"].contains(&&*word))
    };
    match (&*extension, format_of(&extension)) {
        ("bed", _) if is_text(reader, name) => Role::Genes,
        ("gff" | "gff3" | "gtf", _) => Role::Genes,
        ("json" | "toml", _) => Role::List,
        (other, _) if BYSTANDERS.contains(&other) || other == "html" => Role::Unused,
        ("bgen", _) => Role::Genotypes,
        (_, Some((format, _))) if format != Format::Table => Role::Genotypes,
        _ if is_our_table_of_pairs(reader, name) => Role::List,
        _ if is_vcf(reader, name) || table::is_of_genotypes(reader, name) => Role::Genotypes,
        _ if is_of_covariates() => Role::Covariates,
        _ => by_first_rows(reader, name).unwrap_or(Role::Traits),
    }
}

/// Whether a .bed holds intervals as text, and so lacks the two magic bytes of PLINK's.
fn is_text(reader: &Reader, name: &str) -> bool {
    let mut start = [0; 2];
    let file = reader.files.open(name).and_then(stream::decompressed);
    file.and_then(|mut file| file.read_exact(&mut start)).is_ok() && start != [0x6c, 0x1b]
}

/// Whether a file is our table of pairs, whose rs numbers would pass for markers in rows.
fn is_our_table_of_pairs(reader: &Reader, name: &str) -> bool {
    let header = reader.lines(name).and_then(|mut file| file.next_if(|line| line.len() < 1 << 16));
    let Ok(Some((_, header))) = header else { return false };
    let has = |name: &str| header.split(|&byte| byte == b'\t').any(|cell| cell == name.as_bytes());
    ["snp1", "chr1", "snp2"].into_iter().all(has)
}

fn is_vcf(reader: &Reader, name: &str) -> bool {
    let is_it = |one: &Fileset| one.files[0] == name && one.format != Format::Table;
    Fileset::find(&[name], reader.files).is_ok_and(|found| found.iter().any(is_it))
}

/// The role that the first rows suggest. A list holds only names of samples, variants or pairs.
fn by_first_rows(reader: &Reader, name: &str) -> Option<Role> {
    let mut file = reader.lines(name).ok()?;
    let start = std::iter::from_fn(|| file.next_if(|line| line.len() < 1 << 16).ok()?).take(200);
    let text = start.map(|(_, line)| line).collect::<Vec<_>>().join(&b'\n');
    text::check_is_text(name, &text).ok()?;
    let rows =
        rows::readings(&String::from_utf8_lossy(&text)).next().filter(|rows| rows.len() > 0)?;
    let header = rows.row(0);
    let is_covariate = |name: &str| is_of_covariate(name) || name.starts_with("PC");
    let is_label =
        |name: &&str| matches!(&*plain(name), "" | "fid" | "iid") || rank_as_id(name).is_some();
    let is_name = |row: Row| row.cell(0) == row.cell(1) || numbers::plain(row.cell(1)).is_none();
    let names: HashSet<_> = rows.from(0).map(|row| row.cell(1)).collect();
    let is_list = match rows.usual_width() {
        _ if ["snp1", "snp2"].iter().all(|&name| header.cells().any(|cell| cell == name)) => true,
        1 => true,
        2 if is_of_values(header.cell(1)) => false,
        2 => header.cell(1) == "IID" || (rows.from(0).all(is_name) && 2 * names.len() > rows.len()),
        _ => false,
    };
    let are_covariates = header.cells().filter(|name| !is_label(name)).all(is_covariate);
    is_list.then_some(Role::List).or(are_covariates.then_some(Role::Covariates))
}
