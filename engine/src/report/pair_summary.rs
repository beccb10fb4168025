//! One pair's table, tests and best patterns.

use interloci_core::stats::Pattern;
use interloci_core::text::{genotype, thousands};

use super::paragraph::Paragraph;
use super::words::{class_label, meaning, p_text, p_value};
use crate::methods::{Findings, Pair, PairCheck, PatternTest};
use crate::options::PairTest;

const PATTERNS_SHOWN: usize = 5;

#[inline(never)]
pub fn write(findings: &Findings) -> Vec<Paragraph> {
    let pair @ Pair { snp1, snp2, r2, dprime, .. } = &findings.pairs[0];
    let significant = || findings.pairs.iter().filter(|pair| pair.significant);
    // The test of interaction is the one that was checked for what the verdict claims.
    let judged =
        significant().find(|pair| pair.test == PairTest::Interaction).or(significant().next());
    let outcome = judged.map_or("no test is significant".into(), |Pair { verdict, .. }| {
        format!("{} ({})", verdict.name(), meaning(*verdict))
    });
    let [p1, p2] = [pair.p1, pair.p2].map(|p| if p > 0.0 { p_text(p) } else { "0".into() });
    let heading = vec![
        format!("{snp1} × {snp2}: {outcome}."),
        format!("r² = {r2:.3} and D′ = {dprime:.3}. Alone, the SNPs have p = {p1} and {p2}."),
        "These p-values do not allow for any search that led to this pair.".into(),
    ];
    let mut paragraphs = vec![heading.into(), cells(pair).drawn(), tests(findings)];
    paragraphs.extend((!findings.patterns.is_empty()).then(|| patterns(&findings.patterns)));
    paragraphs
}

fn cells(pair: &Pair) -> Paragraph {
    let cell = |row: usize, column: usize| {
        let size = thousands(pair.samples[row][column]);
        match (&pair.cases, pair.means.as_ref().and_then(|means| means[row][column])) {
            _ if pair.samples[row][column] == 0 => "-".into(),
            (Some(cases), _) => format!("{} of {size}", thousands(cases[row][column])),
            (None, mean) => format!("{:+.3} in {size}", mean.unwrap_or_default()),
        }
    };
    let [none, one, two] = [0, 1, 2].map(|copies| genotype(&pair.allele2, &pair.other2, copies));
    let rows = (0..3).map(|row| {
        vec![genotype(&pair.allele1, &pair.other1, row), cell(row, 0), cell(row, 1), cell(row, 2)]
    });
    let what = match pair.cases {
        Some(_) => "Cases among the samples",
        None => "The tested trait's mean in the samples",
    };
    let title = format!("{what} of each genotype, with {} on the rows:", pair.snp1);
    Paragraph::titled(title, &["", &none, &one, &two], rows)
}

fn tests(findings: &Findings) -> Paragraph {
    let row = |pair: &Pair| {
        let df = pair.df2.map_or(pair.df.to_string(), |df2| format!("{}, {df2}", pair.df));
        let effect = match (&pair.risk, pair.beta.zip(pair.se)) {
            (Some(risk), _) => format!("pattern {}", risk.pattern),
            (None, Some((beta, se))) => format!("beta {beta:.4} ± {se:.4}"),
            (None, None) => String::new(),
        };
        let check = pair.check.filter(|&check| check != PairCheck::None);
        let (test, check) = (pair.test.name().into(), check.map_or("", PairCheck::name).into());
        vec![test, format!("{:.3}", pair.stat), df, p_value(pair.log10p), check, effect]
    };
    let of_test = |test| findings.pairs.iter().find(|pair| pair.test == test);
    let rows = PairTest::ALL.into_iter().filter_map(of_test).map(row);
    let statistic = if findings.study.cases.is_some() { "χ²" } else { "F" };
    let header = ["test", statistic, "df", "p", "limited by", "effect"];
    Paragraph::titled("Tests:".into(), &header, rows)
}

fn patterns(patterns: &[PatternTest]) -> Paragraph {
    let row = |PatternTest { risk, stat, .. }: &PatternTest| {
        let mark = |cell| if Pattern(risk.pattern).marks(cell) { '#' } else { '.' };
        let rows = [0, 3, 6].map(|first| String::from_iter((first..first + 3).map(mark)));
        let odds_ratio = risk.odds_ratio.map_or("-".into(), |ratio| format!("{ratio:.2}"));
        let class = class_label(&risk.class, risk.class_name.as_deref());
        vec![risk.pattern.to_string(), rows.join(" "), class, format!("{stat:.3}"), odds_ratio]
    };
    let header = ["pattern", "rows", "class", "χ²", "odds ratio"];
    let title = format!("The best of its {} patterns, with # for high risk:", patterns.len());
    Paragraph::titled(title, &header, patterns.iter().take(PATTERNS_SHOWN).map(row))
}
