//! Genes from a BED, GFF3 or GTF file.

use std::collections::HashMap;

use interloci_core::options::InputOptions;
use interloci_core::study::Gene;
use interloci_core::text::{counted, quoted};
use interloci_core::{Error, Result};

use crate::lines::{self, Line, Lines};
use crate::slab::in_parallel;
use crate::table::cells::Splitter;
use crate::{Files, text};

const MAX_GENES: usize = 2_000_000;
/// A limit that no real line of these formats comes near.
const MAX_LINE_BYTES: usize = 1 << 20;
const BYTES_PER_GENE: u64 = 256;

enum GeneLine {
    Gene(Gene),
    /// A chromosome's accession, which RefSeq's files use, and its usual name.
    Alias(String, String),
}

pub fn read(files: &dyn Files, file: &str, options: &InputOptions) -> Result<Vec<Gene>> {
    let (mut genes, mut aliases, mut has_ended) = (Vec::new(), HashMap::new(), false);
    let mut lines = Lines::new(file, files.open(file).map_err(Error::read(file))?, options)?;
    lines.peek()?.map_or(Ok(()), |line| text::check_is_text(file, line.bytes))?;
    let is_remark =
        |line: &[u8]| [&b"#"[..], b"track", b"browser"].iter().any(|start| line.starts_with(start));
    while lines.next_if(is_remark)?.is_some() {}
    lines.next_if(|line| !line.iter().any(u8::is_ascii_digit))?;
    lines.for_each_batch(|batch| {
        let end = batch.iter().position(|line| has_ended || line.bytes.starts_with(b"##FASTA"));
        has_ended |= end.is_some();
        let runs = in_parallel(&batch[..end.unwrap_or(batch.len())], |run| {
            let mut cells = Splitter::default();
            let parse = |line: &Line| {
                let fault = |cause| Error::at_line(file, line.number, cause);
                entry(line.bytes, &mut cells).map_err(fault).transpose()
            };
            let data = run.iter().filter(|line| !is_remark(line.bytes));
            data.filter_map(parse).collect::<Result<Vec<_>>>()
        });
        for entry in runs?.into_iter().flatten() {
            match entry {
                GeneLine::Gene(gene) => genes.push(gene),
                GeneLine::Alias(accession, name) => drop(aliases.insert(accession, name)),
            }
        }
        let (count, remedy) = (genes.len() + aliases.len(), "Keep only the genes that are needed");
        if count > MAX_GENES {
            let most = counted(MAX_GENES as u64, "gene");
            return Err(Error::format(file, format!("it exceeds the limit of {most}. {remedy}")));
        }
        let what = || format!("{file}: its first {}", counted(count as u64, "gene"));
        options.check_memory(count as u64 * BYTES_PER_GENE, what, || remedy.into())
    })?;
    if genes.is_empty() {
        let cause = "it has no genes: no BED lines, and no features of type gene";
        return Err(Error::format(file, cause));
    }
    for gene in &mut genes {
        if let Some(name) = aliases.get(&gene.chromosome) {
            gene.chromosome.clone_from(name);
        }
    }
    Ok(genes)
}

fn entry(line: &[u8], cells: &mut Splitter) -> Result<Option<GeneLine>, String> {
    if line.len() > MAX_LINE_BYTES {
        return Err("it exceeds the limit of 1 MB for a line of genes".into());
    }
    let separator = b"\t;,".iter().find(|&&one| memchr::memchr_iter(one, line).count() >= 2);
    let fields: Vec<_> = match separator {
        // The attributes of GFF3 and GTF have quotation marks of their own.
        Some(b'\t') if !line.starts_with(b"\"") => {
            line.split(|&byte| byte == b'\t').map(<[u8]>::trim_ascii).collect()
        }
        _ => cells.split(line, separator.copied().unwrap_or(b' '))?.iter().collect(),
    };
    let number = |at: usize| {
        let number: f64 = str::from_utf8(fields.get(at)?).ok()?.parse().ok()?;
        ((0.0..1e15).contains(&number) && number.fract() == 0.0).then_some(number as i64)
    };
    let field = |at: usize| lines::text(fields.get(at).copied().unwrap_or_default()).into_owned();
    let strand = |at: usize| *fields.get(at).and_then(|strand| strand.first()).unwrap_or(&b'.');
    let (name, span, strand) = match (number(1).zip(number(2)), number(3).zip(number(4))) {
        (Some((start, end)), _) if start <= end => (Some(field(3)), [start + 1, end], strand(5)),
        (None, Some((start, end))) if fields.len() >= 8 && start <= end => {
            let attribute = |keys: &[&str]| attribute(&field(8), keys);
            let kind = fields[2];
            if kind == b"region" && attribute(&["genome"]).as_deref() == Some("chromosome") {
                return Ok(attribute(&["chromosome"]).map(|name| GeneLine::Alias(field(0), name)));
            }
            if !matches!(kind, b"gene" | b"pseudogene") && !kind.ends_with(b"_gene") {
                return Ok(None);
            }
            (attribute(&["Name", "gene_name", "gene", "gene_id", "ID"]), [start, end], strand(6))
        }
        _ => {
            return Err(format!(
                "{} is neither BED (chromosome, start, end, name, score, strand) nor GFF3, or ends before it starts",
                quoted(&lines::text(line))
            ));
        }
    };
    let name = name.filter(|name| !matches!(&**name, "" | "."));
    let name = name.unwrap_or_else(|| format!("{}:{}-{}", field(0), span[0], span[1]));
    let chromosome = number(0).map_or(field(0), |number| number.to_string());
    Ok(Some(GeneLine::Gene(Gene { name, chromosome, span, strand })))
}

/// The value of the first of `keys` in GFF3's `key=value;` or GTF's `key "value";` attributes.
fn attribute(attributes: &str, keys: &[&str]) -> Option<String> {
    let pairs = || attributes.split(';').filter_map(|pair| pair.trim().split_once(['=', ' ']));
    let (_, value) = keys.iter().find_map(|wanted| pairs().find(|(key, _)| key == wanted))?;
    let value = percent_encoding::percent_decode_str(value.trim_matches('"')).decode_utf8_lossy();
    Some(value.replace(char::is_control, " "))
}
