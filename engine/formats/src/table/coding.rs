//! How a table writes its genotypes.

use super::cells::TableCall::{self, Count, Dosage, Letters, Missing, Other};
use crate::calls::{from_dosage, parse_number};
use crate::reader::ReadOptions;
use crate::values::MISSING_WORDS;

/// What stands for none, one and two copies of an allele, besides pairs of letters.
#[derive(Clone, Copy, PartialEq)]
pub enum Codes<'a> {
    Counts,
    /// The first two of three evenly spaced numbers.
    Numbers([f64; 2]),
    Words([&'a str; 3]),
}

impl Codes<'_> {
    /// The codes of a cross: one parental homozygote, the heterozygote, and the other homozygote.
    pub const CROSS: Self = Self::Words(["A", "H", "B"]);
}

#[derive(Clone, Copy)]
pub struct Coding<'a> {
    missing: Option<&'a [u8]>,
    pub codes: Codes<'a>,
    /// Whether `A` and `a` are two alleles, as in a textbook.
    pub case_matters: bool,
}

impl<'a> Coding<'a> {
    pub fn new(rules: ReadOptions<'a>) -> Self {
        let format = &rules.options.format;
        let codes = match &format.genotype_codes[..] {
            [none, one, two] => match [none, one, two].map(|code| parse_number(code.as_bytes())) {
                [Some(none), Some(one), Some(two)] if one - none == two - one => {
                    Codes::Numbers([none, one])
                }
                _ => Codes::Words([none, one, two].map(String::as_str)),
            },
            _ => Codes::Counts,
        };
        let missing = format.missing_genotype.as_deref().map(str::as_bytes);
        Self { missing, codes, case_matters: false }
    }

    pub fn is_missing(self, cell: &[u8]) -> bool {
        Some(cell) == self.missing
            || matches!(cell, b"?" | b"-9" | b"--" | b"---" | b"00")
            || MISSING_WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
    }

    pub fn read(self, cell: &[u8]) -> TableCall {
        if let Codes::Words(words) = self.codes {
            let exact = words.iter().position(|word| word.as_bytes() == cell);
            let loose = || words.iter().position(|word| word.as_bytes().eq_ignore_ascii_case(cell));
            // In a cross, C is "not A" and D is "not B".
            let is_partial =
                self.codes == Codes::CROSS && matches!(cell, b"C" | b"D" | b"c" | b"d");
            return match exact.or_else(loose) {
                Some(count) => Count(count as u8),
                None if is_partial || self.is_missing(cell) => Missing,
                None => Other,
            };
        }
        let pair = match *cell {
            _ if self.is_missing(cell) => return Missing,
            [a @ (b'0' | b'1'), b'/' | b'|', b @ (b'0' | b'1')] => return Count(a + b - 2 * b'0'),
            // A dominant marker's partial call, such as "not CC".
            [b'n', b'o', b't', b' ', a, b] if is_letter(a) && is_letter(b) => return Missing,
            _ => pair_in(cell).unwrap_or_default(),
        };
        let is_half = |byte: u8| is_letter(byte) || b"0N-?.".contains(&byte.to_ascii_uppercase());
        if pair.into_iter().all(is_letter) {
            return Letters(self.alleles(pair));
        }
        let number = parse_number(cell);
        let copies = match self.codes {
            Codes::Numbers([none, one]) => number.map(|number| (number - none) / (one - none)),
            _ => number,
        };
        match copies {
            Some(count @ (0.0 | 1.0 | 2.0)) => Count(count as u8),
            _ if number == Some(-9.0) => Missing,
            Some(dosage) if from_dosage(dosage).is_some() => Dosage(dosage),
            _ if pair.into_iter().all(is_half) => Missing,
            _ => Other,
        }
    }

    /// The alleles of a cell such as `-/A` or `-/-`, if its dash stands for a deletion.
    pub fn with_deletion(self, cell: &[u8]) -> Option<[u8; 2]> {
        let is_stated = self.missing.is_some_and(|code| code == cell || code == b"-");
        let pair = pair_in(cell).filter(|pair| pair.contains(&b'-') && !is_stated)?;
        pair.iter().all(|&byte| byte == b'-' || is_letter(byte)).then(|| self.alleles(pair))
    }

    fn alleles(self, pair: [u8; 2]) -> [u8; 2] {
        if self.case_matters { pair } else { pair.map(|one| one.to_ascii_uppercase()) }
    }
}

fn is_letter(byte: u8) -> bool {
    b"ACGTBDI".contains(&byte.to_ascii_uppercase())
}

fn pair_in(cell: &[u8]) -> Option<[u8; 2]> {
    match *cell {
        [a, b] | [a, b'/' | b'|' | b' ' | b':' | b'_', b] => Some([a, b]),
        _ => None,
    }
}
