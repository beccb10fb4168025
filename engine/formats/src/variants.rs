//! PLINK's lists of variants: .bim, .map and .pvar.

use std::io::{self, Write};

use interloci_core::study::{Study, Variant};
use interloci_core::text::quoted;
use interloci_core::{Error, Result};

use crate::lines::{self, Line};
use crate::reader::{Names, Reader};
use crate::slab::in_parallel;
use crate::vcf;

/// Which columns hold a variant's chromosome, ID, centimorgans, position, ALT and REF.
type VariantColumns = [Option<usize>; 6];

/// The header columns that are searched. A .pvar has at most nine before any samples.
const MAX_COLUMNS: usize = 20;

const BIM: VariantColumns = [Some(0), Some(1), Some(2), Some(3), Some(4), Some(5)];
const MAP: VariantColumns = [Some(0), Some(1), Some(2), Some(3), None, None];
const BIM_NO_CM: VariantColumns = [Some(0), Some(1), None, Some(2), Some(3), Some(4)];
const MAP_NO_CM: VariantColumns = [Some(0), Some(1), None, Some(2), None, None];

/// Every variant of a file. The first allele is the whole of ALT, which may list several.
#[derive(Default)]
pub struct Listed {
    pub variants: Vec<Variant>,
    /// The places of the variants that are left out because they failed a .pvar's FILTER.
    pub failed: Vec<usize>,
}

pub fn read(reader: &Reader, file: &str, is_map: bool) -> Result<Listed> {
    let mut lines = reader.lines(file)?;
    let (mut named, mut filter) = (None, None);
    while let Some((number, line)) = lines.next_if(|line| line.starts_with(b"#"))? {
        if line.starts_with(b"#CHROM") && !is_map {
            filter = find_column(&line, b"FILTER");
            let cause = "the header must name POS, ID, REF and ALT";
            named = Some(by_header(&line).ok_or_else(|| Error::at_line(file, number, cause))?);
        }
    }
    let first = lines.peek()?.ok_or_else(|| Error::format(file, "the file lists no variants"))?;
    let (columns, shape) = match (named, is_map, lines::words(first.bytes).count()) {
        (Some(columns), ..) => (columns, "the header names more columns"),
        (_, true, 3) => (MAP_NO_CM, "this .map has 3 columns (chromosome, ID and position)"),
        (_, true, _) => (MAP, "a .map line has 4 columns (chromosome, ID, cM and position)"),
        (.., 5) => {
            (BIM_NO_CM, "this .bim has 5 columns (chromosome, ID, position and two alleles)")
        }
        _ => (BIM, "a .bim line has 6 columns (chromosome, ID, cM, position and two alleles)"),
    };
    let filter = filter.filter(|_| !reader.rules.options.format.keep_failed);
    let width = columns.iter().chain([&filter]).flatten().max().map_or(0, |last| last + 1);
    let parse = |run: &[Line]| {
        let (mut names, mut fields) = (Names::default(), vec![&[][..]; width]);
        let (mut variants, mut failed) = (Vec::with_capacity(run.len()), Vec::new());
        for &Line { number, bytes } in run.iter().filter(|line| !line.bytes.starts_with(b"#")) {
            let fits = match named {
                Some(_) => lines::leading(bytes, bytes.contains(&b'\t'), &mut fields).is_some(),
                None => lines::exactly(bytes, &mut fields),
            };
            let fault = |cause| Error::at_line(file, number, cause);
            if !fits {
                let found = lines::words(bytes).count();
                return Err(fault(format!("{shape}, but this line has {}", found)));
            }
            let variant =
                variant(columns.map(|at| at.map_or(&b"."[..], |at| fields[at])), &mut names);
            let has_failed = filter.is_some_and(|at| vcf::has_failed(&lines::text(fields[at])));
            failed.extend(has_failed.then_some(variants.len()));
            variants.push(variant.map_err(fault)?);
        }
        Ok(Listed { variants, failed })
    };
    let (rules, mut all) = (reader.rules, Listed::default());
    lines.for_each_batch(|batch| {
        rules.check_size(file, [all.variants.len() + batch.len(), 0], 0)?;
        for mut run in in_parallel(batch, parse)? {
            all.failed.extend(run.failed.iter().map(|at| all.variants.len() + at));
            all.variants.append(&mut run.variants);
        }
        Ok(())
    })?;
    Ok(all)
}

fn find_column(header: &[u8], name: &[u8]) -> Option<usize> {
    lines::words(header).take(MAX_COLUMNS).position(|word| word == name)
}

fn by_header(line: &[u8]) -> Option<VariantColumns> {
    let find = |name: &str| find_column(line, name.as_bytes());
    let [id, position, alternate, reference] = ["ID", "POS", "ALT", "REF"].map(find);
    Some([Some(0), Some(id?), find("CM"), Some(position?), Some(alternate?), Some(reference?)])
}

/// Makes a variant from the fields of a .bim line.
pub fn variant(fields: [&[u8]; 6], names: &mut Names) -> Result<Variant, String> {
    let [chromosome, id, centimorgans, position, counted, other] = fields;
    let number = |field: &[u8]| match field {
        b"0" => Some(0.0),
        _ => str::from_utf8(field).ok()?.parse::<f64>().ok().filter(|number| number.abs() < 1e15),
    };
    // R writes 100000 as 1e+05.
    let whole = number(position).filter(|&position| position as i64 as f64 == position);
    let position = whole.ok_or_else(|| {
        format!("the position {} is not a whole number", quoted(&lines::text(position)))
    })?;
    Ok(Variant {
        id: lines::text(id).into(),
        chromosome: names.get(chromosome),
        position: position as i64,
        alleles: [names.get(counted), names.get(other)],
        centimorgans: number(centimorgans).unwrap_or(0.0),
    })
}

pub fn write_bim(study: &Study, out: &mut impl Write) -> io::Result<()> {
    let mut digits = itoa::Buffer::new();
    for Variant { id, chromosome, position, alleles, centimorgans } in study.variants() {
        let distance = (*centimorgans != 0.0).then(|| centimorgans.to_string());
        let [counted, other] =
            alleles.each_ref().map(|allele| if **allele == *"." { "0" } else { allele });
        let (distance, position) = (distance.as_deref().unwrap_or("0"), digits.format(*position));
        lines::write([chromosome, id, distance, position, counted, other], out)?;
    }
    Ok(())
}
