//! Which columns of a table hold genotypes, told from its first rows.

use super::cells::{Cell, Cells, Coding};
use crate::formats::lines::{self, Lines};
use crate::formats::reader::Rules;
use crate::formats::{pheno, text};
use crate::{Error, Result};

/// The rows that are looked at: this many at most, and past the fewest only while they are small.
const ROWS: std::ops::RangeInclusive<usize> = 24..=400;
const BYTES: usize = 1 << 20;
const ID_NAMES: [&str; 10] = [
    "iid",
    "id",
    "sample",
    "sampleid",
    "subject",
    "subjectid",
    "individual",
    "patient",
    "patientid",
    "",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Counts,
    Letters,
    /// An ID, a trait or a covariate.
    Text,
    /// The `_HET` columns of a .raw file, which repeat their neighbours.
    Unused,
}

pub struct Layout<'a> {
    pub separator: u8,
    pub header_line: usize,
    pub names: Vec<String>,
    pub roles: Vec<Role>,
    pub coding: Coding<'a>,
}

/// What the first cells of a column could be.
#[derive(Clone, Copy, Default)]
struct Evidence {
    counts: [u32; 3],
    dosages: u32,
    letters: u32,
    others: u32,
}

impl Evidence {
    /// Nearly all cells must fit: a stray one is then an error, not a reason to drop the column.
    fn role(self, may_have_dosages: bool) -> Option<Role> {
        let counts = self.counts.iter().sum::<u32>();
        let all = counts + self.dosages + self.letters + self.others;
        let numbers = counts + if may_have_dosages { self.dosages } else { 0 };
        match all {
            0 => None,
            _ if 5 * self.letters >= 3 * all => Some(Role::Letters),
            _ if 5 * numbers >= 3 * all => Some(Role::Counts),
            _ => Some(Role::Text),
        }
    }
}

impl<'a> Layout<'a> {
    pub fn of(rules: Rules<'a>, file: &str, mut lines: Lines, is_raw: bool) -> Result<Self> {
        let (mut first_lines, mut bytes) = (Vec::new(), 0);
        while first_lines.len() < *if bytes < BYTES { ROWS.end() } else { ROWS.start() }
            && let Some(line) = lines.next_if(|_| true)?
        {
            bytes += line.1.len();
            first_lines.push(line);
        }
        let fault = |cause: &str| Error::format(file, cause);
        let (separator, width) = separator(&first_lines).ok_or_else(|| {
            fault("this is no table of genotypes, which has a header and then a row for each sample, nor another known format")
        })?;
        let mut cells = Cells::default();
        // R leaves out the name of its column of row names.
        let header = first_lines.iter().enumerate().find_map(|(at, (number, line))| {
            let names = cells.split(line, separator).ok()?;
            let named = names.iter().filter(|name| !name.is_empty()).count();
            let is_header = named >= 2 && 2 * named > width && names.len() + 1 >= width;
            let names = names
                .iter()
                .map(|name| lines::text(name.strip_prefix(b"#").unwrap_or(name)).into_owned());
            is_header.then(|| (at, *number, names.collect::<Vec<_>>()))
        });
        let (header_at, header_line, mut names) =
            header.ok_or_else(|| fault("the table has no header"))?;
        let mut coding = Coding::new(rules);
        if 2 * names.iter().filter(|name| coding.read(name.as_bytes()) != Cell::Other).count()
            > names.len()
        {
            return Err(Error::at_line(
                file,
                header_line,
                "a table of genotypes needs a header that names its columns",
            ));
        }

        let mut evidence = vec![Evidence::default(); width.max(names.len())];
        let (mut has_two_letters, mut has_two_cases, mut last_is_filled) = (false, false, false);
        for (_, line) in &first_lines[header_at + 1..] {
            let Ok(row) = cells.split(line, separator) else { continue };
            last_is_filled |= row.len() == width && !row.get(width - 1).is_empty();
            for (cell, evidence) in row.iter().zip(&mut evidence) {
                match coding.read(cell) {
                    Cell::Missing => {}
                    Cell::Count(count) => evidence.counts[usize::from(count)] += 1,
                    Cell::Dosage(_) => evidence.dosages += 1,
                    Cell::Other => evidence.others += 1,
                    Cell::Letters([a, b]) => {
                        evidence.letters += 1;
                        has_two_letters |= a != b;
                        has_two_cases |= a == b && cell[0] != cell[cell.len() - 1];
                    }
                }
            }
        }
        coding.case_matters = has_two_cases && !has_two_letters;
        if names.len() < width && last_is_filled {
            names.insert(0, String::new());
        }
        while names.len() > 1
            && names[names.len() - 1].is_empty()
            && evidence[names.len() - 1].role(false).is_none()
        {
            names.pop();
        }
        let roles = if is_raw { raw_roles(&names) } else { roles(rules, &names, &evidence) };
        let roles = roles.map_err(|cause| Error::at_line(file, header_line, cause))?;
        name_the_ids(&mut names, &roles, &evidence);
        Ok(Self { separator, header_line, names, roles, coding })
    }
}

/// The separator that gives most lines the same number of cells, and that number. White space
/// comes last, since it also stands within cells.
fn separator(lines: &[(usize, Vec<u8>)]) -> Option<(u8, usize)> {
    let mut cells = Cells::default();
    b"\t;, ".iter().find_map(|&separator| {
        let width =
            |(_, line): &(usize, Vec<u8>)| cells.split(line, separator).map_or(0, |row| row.len());
        let mut widths: Vec<_> = lines.iter().map(width).collect();
        widths.sort_unstable();
        let width = *widths.get(widths.len() / 2)?;
        (width >= 2 && lines.len() >= 2).then_some((separator, width))
    })
}

fn raw_roles(names: &[String]) -> Result<Vec<Role>, String> {
    let last = names.iter().take(7).position(|name| name.eq_ignore_ascii_case("PHENOTYPE"));
    let last = last.filter(|last| last + 1 < names.len());
    let last = last.ok_or(
        "a .raw file starts with the header FID IID PAT MAT SEX PHENOTYPE, and then its variants",
    )?;
    let role = |(at, name): (usize, &String)| match at > last {
        false => Role::Text,
        true if name.ends_with("_HET") => Role::Unused,
        true => Role::Counts,
    };
    Ok(names.iter().enumerate().map(role).collect())
}

fn roles(rules: Rules, names: &[String], evidence: &[Evidence]) -> Result<Vec<Role>, String> {
    let (traits, format) = (&rules.options.traits, &rules.options.format);
    let asked_for =
        traits.pheno_name.iter().chain(&traits.covar_name).chain(&traits.covar_categorical);
    let is_claimed = |name: &String| {
        let plain = pheno::plain(name);
        asked_for.clone().any(|asked| asked.eq_ignore_ascii_case(name))
            || [&ID_NAMES[..], &pheno::TRAIT_NAMES, &pheno::COVARIATE_NAMES, &["fid", "pat", "mat"]]
                .iter()
                .any(|known| known.contains(&&*plain))
    };
    let find = |wanted: &str| {
        let found = names.iter().position(|name| name == wanted);
        found.ok_or_else(|| {
            format!("no column is named {}, as --snp-columns needs", text::quoted(wanted))
        })
    };
    let is_dbsnp = |name: &str| {
        name.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("rs"))
            && name[2..].starts_with(|c: char| c.is_ascii_digit())
    };
    let span = match &format.snp_columns[..] {
        [first, last] => Some(find(first)?..=find(last)?),
        _ => None,
    };
    // One column of fractions is a measurement, but a table of them holds dosages.
    let has_dosages =
        2 * evidence.iter().filter(|one| one.dosages > 0 && one.others == 0).count() > names.len();
    let mut roles: Vec<_> = (0..names.len())
        .map(|at| match &span {
            _ if is_claimed(&names[at]) => Some(Role::Text),
            Some(span) if !span.contains(&at) => Some(Role::Text),
            None if !is_dbsnp(&names[at]) => evidence[at].role(has_dosages),
            _ => evidence[at].role(true).filter(|&role| role != Role::Text).or((evidence[at]
                .others
                > 0)
            .then_some(if evidence[at].letters > 0 { Role::Letters } else { Role::Counts })),
        })
        .collect();

    // A column of 0, 1 and 2 may as well be smoking. Its company tells which.
    let having = |role| (0..names.len()).filter(|&at| roles[at] == Some(role)).collect::<Vec<_>>();
    let (letters, counts) = (having(Role::Letters), having(Role::Counts));
    let usual = if letters.len() >= counts.len().min(3) && !letters.is_empty() {
        Role::Letters
    } else {
        Role::Counts
    };
    let has_digit = |at: &usize| names[*at].contains(|c: char| c.is_ascii_digit());
    let genotypes = || letters.iter().chain(&counts);
    let digits_are_usual = 2 * genotypes().filter(|at| has_digit(at)).count() > genotypes().count();
    let is_sure = |at: &usize| match roles[*at] {
        _ if is_dbsnp(&names[*at]) || span.is_some() => roles[*at] != Some(Role::Text),
        Some(Role::Letters) => true,
        Some(Role::Counts) => usual == Role::Counts && (has_digit(at) || !digits_are_usual),
        _ => false,
    };
    let sure: Vec<_> = (0..names.len()).filter(is_sure).collect();
    let (Some(&first), Some(&last)) = (sure.first(), sure.last()) else {
        return Err("no column holds genotypes, as 0, 1 and 2 or as letters such as AG. A table has a row for each sample and a column for each variant".into());
    };
    for (at, role) in roles.iter_mut().enumerate() {
        let is_within = (first..=last).contains(&at);
        *role = match *role {
            None if is_within || (has_digit(&at) && digits_are_usual) => Some(usual),
            Some(Role::Counts)
                if sure.binary_search(&at).is_err() && !(is_within && usual == Role::Counts) =>
            {
                if usual == Role::Counts && !evidence[at].counts.contains(&0) {
                    return Err(format!(
                        "the column {} may be a variant or a covariate. Give the first and the last variant with --snp-columns",
                        text::quoted(&names[at])
                    ));
                }
                Some(Role::Text)
            }
            role => role,
        };
    }
    Ok(roles.into_iter().map(|role| role.unwrap_or(Role::Text)).collect())
}

/// Gives the column of IDs PLINK's name for it.
fn name_the_ids(names: &mut [String], roles: &[Role], evidence: &[Evidence]) {
    let named = |wanted: &&str| {
        (0..names.len()).find(|&at| {
            roles[at] == Role::Text
                && pheno::plain(&names[at]) == *wanted
                && evidence[at].role(false).is_some()
        })
    };
    if let Some(at) = ID_NAMES.iter().find_map(named) {
        names[at] = "IID".into();
    }
}
