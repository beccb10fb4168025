//! One pair's table, tests and best patterns.

use interloci_core::stats::Pattern;
use interloci_core::text::{genotype, thousands};

use super::paragraph::Paragraph;
use super::words::{class_label, meaning, p_value};
use crate::methods::{Findings, Pair, PairCheck, PatternTest};
use crate::options::PairTest;

const PATTERNS_SHOWN: usize = 5;

pub fn write(findings: &Findings) -> Vec<Paragraph> {
    let pair = &findings.pairs[0];
    let significant = || findings.pairs.iter().filter(|pair| pair.significant);
    // The test of interaction is the one that was checked for what the verdict claims.
    let judged =
        significant().find(|pair| pair.test == PairTest::Interaction).or(significant().next());
    let outcome = judged.map_or("no test is significant".into(), |Pair { verdict, .. }| {
        format!("{} ({})", verdict.name(), meaning(*verdict))
    });
    let heading = vec![
        format!("{} × {}: {outcome}.", pair.snp1, pair.snp2),
        format!(
            "r² = {:.3} and D′ = {:.3}. Alone, the SNPs have p = {} and {}.",
            pair.r2,
            pair.dprime,
            plain_p(pair.p1),
            plain_p(pair.p2)
        ),
        "These p-values do not allow for any search that led to this pair.".into(),
    ];
    let mut paragraphs = vec![heading.into(), cells(pair).drawn(), tests(findings)];
    paragraphs.extend((!findings.patterns.is_empty()).then(|| patterns(&findings.patterns)));
    paragraphs
}

fn plain_p(p: f64) -> String {
    if p > 0.0 { p_value(-libm::log10(p)) } else { "0".into() }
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
    let header = [String::new()]
        .into_iter()
        .chain((0..3).map(|copies| genotype(&pair.allele2, &pair.other2, copies)));
    let row = |row| {
        [genotype(&pair.allele1, &pair.other1, row)]
            .into_iter()
            .chain((0..3).map(|column| cell(row, column)))
            .collect()
    };
    let what = if pair.cases.is_some() {
        "Cases among the samples"
    } else {
        "The tested trait's mean in the samples"
    };
    let title = format!("{what} of each genotype, with {} on the rows:", pair.snp1);
    Paragraph::titled(title, [header.collect()].into_iter().chain((0..3).map(row)).collect())
}

fn tests(findings: &Findings) -> Paragraph {
    let row = |pair: &Pair| {
        let df = pair.df2.map_or(pair.df.to_string(), |df2| format!("{}, {df2}", pair.df));
        let effect = match (&pair.risk, pair.beta.zip(pair.se)) {
            (Some(risk), _) => format!("pattern {}", risk.pattern),
            (None, Some((beta, se))) => format!("beta {beta:.4} ± {se:.4}"),
            (None, None) => String::new(),
        };
        let check =
            pair.check.filter(|&check| check != PairCheck::None).map_or("", PairCheck::name);
        vec![
            pair.test.name().into(),
            format!("{:.3}", pair.stat),
            df,
            p_value(pair.log10p),
            check.into(),
            effect,
        ]
    };
    let in_order = PairTest::ALL
        .iter()
        .filter_map(|&test| findings.pairs.iter().find(|pair| pair.test == test));
    let header = [
        "test",
        if findings.study.cases.is_some() { "χ²" } else { "F" },
        "df",
        "p",
        "limited by",
        "effect",
    ]
    .map(String::from)
    .to_vec();
    Paragraph::titled("Tests:".into(), [header].into_iter().chain(in_order.map(row)).collect())
}

fn patterns(patterns: &[PatternTest]) -> Paragraph {
    let row = |PatternTest { risk, stat, .. }: &PatternTest| {
        let mark = |cell| if Pattern(risk.pattern).marks(cell) { '#' } else { '.' };
        let picture =
            [0, 3, 6].map(|first| (first..first + 3).map(mark).collect::<String>()).join(" ");
        let odds_ratio = risk.odds_ratio.map_or("-".into(), |ratio| format!("{ratio:.2}"));
        vec![
            risk.pattern.to_string(),
            picture,
            class_label(&risk.class, risk.class_name.as_deref()),
            format!("{stat:.3}"),
            odds_ratio,
        ]
    };
    let header = ["pattern", "rows", "class", "χ²", "odds ratio"].map(String::from).to_vec();
    let title = format!("The best of its {} patterns, with # for high risk:", patterns.len());
    Paragraph::titled(
        title,
        [header].into_iter().chain(patterns.iter().take(PATTERNS_SHOWN).map(row)).collect(),
    )
}
