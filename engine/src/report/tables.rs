//! The tables of pairs, risk patterns, single SNPs and simulated causes.

use std::io::{self, Write};

use interloci_core::simulate::Cause;
use interloci_core::study::{Genes, Study, Variant};
use interloci_core::text::tsv::Value::{self, Absent, Chance, Count, Measure, Real, Text};
use interloci_core::text::tsv::{self, Column};

use crate::methods::{Findings, Pair, PatternTest, RiskPattern, SingleTest};
use crate::options::{PairTest, Request};

#[inline(never)]
pub fn pairs(
    findings: &Findings,
    request: &Request,
    has_genes: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let leading: &[Column<&Pair>] = &[
        ("snp1", |pair| Text(&pair.snp1)),
        ("chr1", |pair| Text(&pair.chr1)),
        ("pos1", |pair| Count(pair.pos1)),
        ("allele1", |pair| Text(&pair.allele1)),
        ("other1", |pair| Text(&pair.other1)),
        ("maf1", |pair| Real(pair.maf1)),
        ("snp2", |pair| Text(&pair.snp2)),
        ("chr2", |pair| Text(&pair.chr2)),
        ("pos2", |pair| Count(pair.pos2)),
        ("allele2", |pair| Text(&pair.allele2)),
        ("other2", |pair| Text(&pair.other2)),
        ("maf2", |pair| Real(pair.maf2)),
        ("test", |pair| Text(pair.test.name())),
        ("n", |pair| Count(pair.n.into())),
        ("stat", |pair| Real(pair.stat)),
        ("df", |pair| Count(pair.df.into())),
        ("p", |pair| Chance(pair.p)),
        ("log10p", |pair| Real(pair.log10p)),
        ("p_adj", |pair| Chance(pair.p_adj)),
        ("significant", |pair| Count(pair.significant.into())),
        ("verdict", |pair| Text(pair.verdict.name())),
        ("clump", |pair| Count(pair.clump.into())),
    ];
    let mut columns = leading.to_vec();
    if findings.study.cases.is_some() {
        columns.push(("pearson", |pair| pair.pearson.map_or(Absent, Real)));
        columns.push(("deviance", |pair| pair.deviance.map_or(Absent, Real)));
    } else {
        columns.push(("df2", |pair| count(pair.df2)));
    }
    if let Request::TwoLomb(_) | Request::Demo(_) = request {
        columns.push(("group", |pair| count(pair.group)));
        columns.push(("round", |pair| Count(pair.round.into())));
    }
    let has = |test| findings.scans.iter().any(|scan| scan.test == test);
    if has(PairTest::Compositional) {
        columns.extend(risk_columns());
    }
    if has(PairTest::Compositional) || has(PairTest::Regression) {
        columns.push(("beta", |pair| pair.beta.map_or(Absent, Measure)));
        columns.push(("se", |pair| pair.se.map_or(Absent, Measure)));
    }
    let evidence: &[Column<&Pair>] = &[
        ("r2", |pair| Real(pair.r2)),
        ("dprime", |pair| Real(pair.dprime)),
        ("p1", |pair| Chance(pair.p1)),
        ("p2", |pair| Chance(pair.p2)),
        ("interaction_stat", |pair| Real(pair.interaction_stat)),
        ("interaction_deviance", |pair| pair.interaction_deviance.map_or(Absent, Real)),
        ("interaction_df", |pair| Count(pair.interaction_df.into())),
        ("interaction_p", |pair| Chance(pair.interaction_p)),
    ];
    columns.extend(evidence);
    if has_genes {
        columns.push(("gene1", |pair| pair.genes.as_ref().map_or(Absent, |both| named(&both[0]))));
        columns.push(("gene2", |pair| pair.genes.as_ref().map_or(Absent, |both| named(&both[1]))));
    }
    columns.push(("check", |pair| pair.check.map_or(Absent, |check| Text(check.name()))));
    columns.push(("outliers", |pair| count(pair.outliers)));
    tsv::write(&columns, &findings.pairs, out)
}

fn count(count: Option<u32>) -> Value<'static> {
    count.map_or(Absent, |count| Count(count.into()))
}

pub fn named(name: &str) -> Value<'_> {
    if name.is_empty() { Absent } else { Text(name) }
}

#[inline(never)]
pub fn patterns(patterns: &[PatternTest], out: &mut impl Write) -> io::Result<()> {
    let test: &[Column<&PatternTest>] = &[
        ("stat", |one| Real(one.stat)),
        ("pearson", |one| Real(one.pearson)),
        ("p", |one| Chance(one.p)),
        ("log10p", |one| Real(one.log10p)),
    ];
    tsv::write(&[&risk_columns(), test].concat(), patterns, out)
}

/// A row that may have a risk pattern.
trait HasRisk {
    fn risk(&self) -> Option<&RiskPattern>;

    fn count(&self, side: usize, class: usize) -> Value<'_> {
        count(self.risk().map(|risk| risk.risk_table[side][class]))
    }
}

impl HasRisk for &Pair {
    fn risk(&self) -> Option<&RiskPattern> {
        self.risk.as_deref()
    }
}

impl HasRisk for &PatternTest {
    fn risk(&self) -> Option<&RiskPattern> {
        Some(&self.risk)
    }
}

fn risk_columns<R: HasRisk>() -> [Column<R>; 8] {
    [
        ("pattern", |row| row.risk().map_or(Absent, |risk| Count(risk.pattern.into()))),
        ("class", |row| row.risk().map_or(Absent, |risk| Text(&risk.class))),
        ("class_name", |row| {
            row.risk().and_then(|risk| risk.class_name.as_deref()).map_or(Absent, Text)
        }),
        ("odds_ratio", |row| row.risk().and_then(|risk| risk.odds_ratio).map_or(Absent, Measure)),
        ("low_controls", |row| row.count(0, 0)),
        ("low_cases", |row| row.count(0, 1)),
        ("high_controls", |row| row.count(1, 0)),
        ("high_cases", |row| row.count(1, 1)),
    ]
}

#[inline(never)]
pub fn singles(
    singles: &[SingleTest],
    study: &Study,
    genes: Option<&Genes>,
    out: &mut impl Write,
) -> io::Result<()> {
    let columns: &[Column<(&Variant, &SingleTest, String)>] = &[
        ("snp", |(variant, ..)| Text(&variant.id)),
        ("chr", |(variant, ..)| Text(&variant.chromosome)),
        ("pos", |(variant, ..)| Count(variant.position)),
        ("allele", |(variant, single, _)| Text(&variant.alleles[single.counted])),
        ("other", |(variant, single, _)| Text(&variant.alleles[1 - single.counted])),
        ("maf", |(_, single, _)| Real(single.maf)),
        ("n", |(_, single, _)| Count(single.n.into())),
        ("stat", |(_, single, _)| Real(single.score.statistic)),
        ("df", |(_, single, _)| Count(single.score.df.into())),
        ("p", |(_, single, _)| Chance(single.p())),
        ("log10p", |(_, single, _)| Real(single.log10p())),
        ("set_aside", |(_, single, _)| Count(single.set_aside_in.is_some().into())),
        ("set_aside_round", |(_, single, _)| count(single.set_aside_in)),
        ("gene", |(.., genes)| named(genes)),
    ];
    let rows = singles.iter().map(|single| {
        let variant = &study.variants()[single.variant as usize];
        let names = genes.map(|genes| genes.at(&variant.chromosome, variant.position).join(","));
        (variant, single, names.unwrap_or_default())
    });
    tsv::write(&columns[..columns.len() - usize::from(genes.is_none())], rows, out)
}

#[inline(never)]
pub fn truth(causes: &[Cause], out: &mut impl Write) -> io::Result<()> {
    let columns: &[Column<(&String, i64)>] =
        &[("snp", |(snp, _)| Text(snp)), ("cause", |&(_, cause)| Count(cause))];
    let numbered = causes.iter().filter(|cause| !cause.model.is_noise()).zip(1..);
    let rows = numbered.flat_map(|(cause, number)| cause.snps.iter().map(move |snp| (snp, number)));
    tsv::write(columns, rows, out)
}
