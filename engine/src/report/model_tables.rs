//! The tables of a model.

use std::io::{self, Write};

use interloci_core::study::{Sample, Study, mask};
use interloci_core::text::tsv::Value::{Absent, Chance, Count, Measure, Text};
use interloci_core::text::tsv::{self, Column};

use super::tables::named;
use crate::methods::models::{FittedModel, ModelFindings, ModelRule, SnpImportance};

#[inline(never)]
pub fn snps(findings: &ModelFindings, out: &mut impl Write) -> io::Result<()> {
    let mut columns: Vec<Column<&SnpImportance>> = vec![
        ("snp", |snp| Text(&snp.snp)),
        ("chr", |snp| Text(&snp.chr)),
        ("pos", |snp| Count(snp.pos)),
        (
            "importance",
            |snp| if snp.importance == 0.0 { Count(0) } else { Measure(snp.importance) },
        ),
        ("selected", |snp| Count(snp.selected.into())),
    ];
    if findings.out_of_bag_error.is_some() {
        columns.push(("z", |snp| snp.z.map_or(Absent, Measure)));
    }
    if findings.snps.iter().any(|snp| snp.genes.is_some()) {
        columns.push(("gene", |snp| snp.genes.as_deref().map_or(Absent, named)));
    }
    tsv::write(&columns, &findings.snps, out)
}

#[inline(never)]
pub fn rules(fit: &FittedModel, out: &mut impl Write) -> io::Result<()> {
    let columns: &[Column<(i64, &ModelRule)>] = &[
        ("rule", |(number, _)| Count(*number)),
        ("condition", |(_, rule)| Text(&rule.text)),
        ("weight", |(_, rule)| Measure(rule.weight)),
        ("support", |(_, rule)| Count(rule.support.into())),
        ("mean", |(_, rule)| rule.mean.map_or(Absent, Measure)),
        ("effect", |(_, rule)| rule.effect.map_or(Absent, Measure)),
        ("odds_ratio", |(_, rule)| rule.odds_ratio.map_or(Absent, Measure)),
        ("interaction_p", |(_, rule)| rule.interaction_p.map_or(Absent, Chance)),
        ("p", |(_, rule)| rule.p.map_or(Absent, Chance)),
    ];
    tsv::write(columns, (1..).zip(&fit.rules), out)
}

/// Writes each sample's prediction, and a column of 0 and 1 for each rule.
#[inline(never)]
pub fn predictions(fit: &FittedModel, study: &Study, out: &mut impl Write) -> io::Result<()> {
    let (masks, predictions) = fit.predict(study);
    let names: Vec<_> = (1..=masks.len()).map(|number| format!("rule{number}")).collect();
    let names = names.iter().map(String::as_str);
    tsv::write_names(["FID", "IID", "prediction"].into_iter().chain(names), out)?;
    let mut line = Vec::new();
    for (at, Sample { family, id, .. }) in study.samples.iter().enumerate() {
        line.clear();
        tsv::write_row([Text(family), Text(id), Measure(predictions[at])], &mut line)?;
        line.pop();
        line.extend(masks.iter().flat_map(|met| [b'\t', b'0' + u8::from(mask::has(met, at))]));
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}
