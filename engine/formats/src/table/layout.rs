//! Which columns of a table hold genotypes.

use ColumnRole::{Counts, Letters, Text, Unused};
use interloci_core::text::quoted;

use super::preview::{Evidence, Preview, is_claimed};
use crate::column_names::{self, is_dbsnp, plain};
use crate::reader::ReadOptions;

type ColumnSpan = std::ops::RangeInclusive<usize>;

#[derive(Clone, Copy, PartialEq)]
pub enum ColumnRole {
    Counts,
    Letters,
    /// An ID, a trait or a covariate.
    Text,
    /// The `_HET` columns of a .raw file, which repeat their neighbours.
    Unused,
}

impl Evidence {
    /// The role that most cells fit, so that a stray cell is an error and does not drop the column.
    fn role(self, may_have_dosages: bool) -> Option<ColumnRole> {
        let numbers = self.numbers() - if may_have_dosages { 0 } else { self.dosages };
        match self.all() {
            0 => None,
            all if 5 * self.letters >= 3 * all => Some(Letters),
            all if 5 * numbers >= 3 * all => Some(Counts),
            _ => Some(Text),
        }
    }
}

impl Preview<'_> {
    /// Each column's role, or what is wrong with the header.
    pub fn roles(&self, rules: ReadOptions, is_raw: bool) -> Result<Vec<ColumnRole>, String> {
        if self.lacks_header() {
            return Err("a table of genotypes needs a header that names its columns".into());
        }
        if is_raw {
            return raw_roles(&self.names);
        }
        if rules.options.format.snp_columns.is_empty() && self.has_markers_in_rows() {
            return Err("its rows seem to be markers, as in HapMap's, DArT's or Illumina's files, but a table needs a row \
                for each sample. Transpose it, or convert it to VCF. If its rows are samples, give the first \
                and the last variant with --snp-columns".into());
        }
        self.by_company(rules)
    }

    /// Whether the table is more likely of genotypes than of traits.
    pub fn is_of_genotypes(&self, rules: ReadOptions) -> bool {
        let roles = self.by_contents(rules, None);
        let having = |role| roles.iter().filter(|&&one| one == Some(role)).count();
        // Many traits may be 0 and 1, but few have a 2 besides.
        let is_ternary =
            |one: &&Evidence| one.others == 0 && one.counts[0] > 0 && one.counts[2] > 0;
        let are_counts = self.evidence.iter().filter(is_ternary).count() >= 2
            && 2 * having(Counts) > roles.len();
        having(Letters) >= 2 || are_counts || self.has_markers_in_rows() || !self.map.is_empty()
    }

    fn has_markers_in_rows(&self) -> bool {
        let Self { names, evidence, .. } = self;
        let is_label = |(name, one): (&String, &Evidence)| {
            2 * one.rs_numbers > one.all()
                || (column_names::is_of_markers(name) && 2 * one.others > one.all())
        };
        let has =
            |wanted: &[&str]| names.iter().take(12).any(|name| wanted.contains(&&*plain(name)));
        let of_letters = evidence.iter().filter(|one| one.role(false) == Some(Letters));
        // A sample has all four bases among its calls, and a variant has two.
        let of_many_alleles = of_letters.clone().filter(|one| one.alleles.count_ones() > 3).count();
        let has_calls =
            2 * evidence.iter().filter(|one| one.others < one.all()).count() > names.len();
        (has_calls && names.iter().zip(evidence).take(3).any(is_label))
            || (has(&["chr", "chrom", "chromosome"]) && has(&["pos", "position", "bp"]))
            || (of_many_alleles > 3 && 2 * of_many_alleles > of_letters.count())
    }

    /// The columns of genotypes, where `--snp-columns` or a map states them.
    fn span(&self, rules: ReadOptions) -> Result<Option<ColumnSpan>, String> {
        let absent = |name| format!("no column is named {}, as --snp-columns needs", quoted(name));
        let find = |name| self.names.iter().position(|one| one == name).ok_or_else(|| absent(name));
        Ok(match &rules.options.format.snp_columns[..] {
            [first, last] => Some(find(first)?..=find(last)?),
            _ => self.map.iter().position(Option::is_some).map(|first| first..=self.names.len()),
        })
    }

    /// Each column's role by its own contents. An empty column has none yet.
    fn by_contents(&self, rules: ReadOptions, span: Option<ColumnSpan>) -> Vec<Option<ColumnRole>> {
        let Self { names, evidence, .. } = self;
        // One column of fractions is a measurement, but a table of them holds dosages.
        let is_of_dosages = |one: &&Evidence| one.dosages > 0 && one.others == 0;
        let has_dosages = 2 * evidence.iter().filter(is_of_dosages).count() > names.len();
        let role = |(at, (name, one)): (usize, (&String, &Evidence))| match &span {
            _ if is_claimed(rules, name) => Some(Text),
            Some(span) if !span.contains(&at) => Some(Text),
            None if !is_dbsnp(name) => one.role(has_dosages),
            _ => match one.role(true) {
                Some(Text) if one.others == 0 => None,
                Some(Text) => Some(if one.letters > 0 { Letters } else { Counts }),
                role => role,
            },
        };
        names.iter().zip(evidence).enumerate().map(role).collect()
    }

    /// Settles each role by the columns around it, since 0, 1 and 2 may as well be smoking, and
    /// stray values a damaged variant.
    fn by_company(&self, rules: ReadOptions) -> Result<Vec<ColumnRole>, String> {
        let (Self { names, evidence, .. }, span) = (self, self.span(rules)?);
        let (has_span, roles) = (span.is_some(), self.by_contents(rules, span));
        let having =
            |role| (0..names.len()).filter(|&at| roles[at] == Some(role)).collect::<Vec<_>>();
        let (letters, counts) = (having(Letters), having(Counts));
        let are_letters = letters.len() >= counts.len().min(3) && !letters.is_empty();
        let usual = if are_letters { Letters } else { Counts };
        let has_digit = |at: &usize| names[*at].contains(|c: char| c.is_ascii_digit());
        let genotypes = || letters.iter().chain(&counts);
        let digits_are_usual =
            2 * genotypes().filter(|at| has_digit(at)).count() > genotypes().count();
        let is_sure = |at: &usize| match roles[*at] {
            _ if is_dbsnp(&names[*at]) || has_span => roles[*at] != Some(Text),
            Some(Letters) => true,
            Some(Counts) => usual == Counts && (has_digit(at) || !digits_are_usual),
            _ => false,
        };
        let sure: Vec<_> = (0..names.len()).filter(is_sure).collect();
        let (Some(&first), Some(&last)) = (sure.first(), sure.last()) else {
            return Err("no column holds genotypes, as 0, 1 and 2 or as letters such as AG. A table has a row for each sample \
                and a column for each variant; --genotype-codes states any other codes".into());
        };
        let settle = |(at, role): (usize, &Option<ColumnRole>)| {
            let (is_within, one) = ((first..=last).contains(&at), evidence[at]);
            let is_named_alike = has_digit(&at) && digits_are_usual;
            let calls = if are_letters { one.letters } else { one.numbers() - one.dosages };
            let is_damaged = match (is_within, is_named_alike) {
                (true, true) => true,
                (true, false) => 5 * calls >= one.all(),
                (false, true) => are_letters && calls > 0,
                (false, false) => false,
            };
            Ok(match *role {
                None if is_within || is_named_alike => usual,
                Some(Text) if is_damaged && !has_span && !is_claimed(rules, &names[at]) => usual,
                Some(Counts) if sure.binary_search(&at).is_err() && (are_letters || !is_within) => {
                    if !are_letters && !one.counts.contains(&0) {
                        return Err(format!(
                            "the column {} may be a variant or a covariate. Give the first and the last variant with --snp-columns",
                            quoted(&names[at])
                        ));
                    }
                    Text
                }
                role => role.unwrap_or(Text),
            })
        };
        roles.iter().enumerate().map(settle).collect()
    }
}

fn raw_roles(names: &[String]) -> Result<Vec<ColumnRole>, String> {
    let last = names.iter().take(7).position(|name| name.eq_ignore_ascii_case("PHENOTYPE"));
    let last = last.filter(|last| last + 1 < names.len());
    let cause =
        "a .raw file starts with the header FID IID PAT MAT SEX PHENOTYPE, and then its variants";
    let last = last.ok_or(cause)?;
    let role = |(at, name): (usize, &String)| match at > last {
        false => Text,
        true if name.ends_with("_HET") => Unused,
        true => Counts,
    };
    Ok(names.iter().enumerate().map(role).collect())
}
