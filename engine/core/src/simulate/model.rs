//! The kinds of cause, and their names.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::stats::Pattern;
use crate::text::quoted;

/// The most SNPs in one cause.
pub const MAX_LOCI: usize = 8;

/// A cause of a disease, or a part of a quantitative trait.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(type = "string"))]
#[serde(try_from = "String", into = "String")]
pub enum Model {
    /// Two SNPs that act only together: `pure2`.
    Pure2,
    /// Three SNPs that act only together: `pure3`.
    Pure3,
    /// Four SNPs that act only together: `pure4`.
    Pure4,
    /// No genetic cause: `null`.
    Null,
    /// One of the compositional paper's four tables of odds: `odds1` to `odds4`.
    Odds(u8),
    /// Higher odds in the cells of a pattern: `pattern:27`, or `M27`.
    Pattern(Pattern),
    /// A random table of so many SNPs, no fewer of which show any effect: `random2`.
    Random(u8),
    /// Penetrances, with the last SNP's genotype changing fastest: `table:0,0.1,…`.
    Table(Vec<f64>),
    /// One of the tree paper's quantitative traits.
    Quantitative(Quantitative),
}

/// A part of a quantitative trait. The two kinds that interact come in strengths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantitative {
    /// The coefficients of the SNPs, of the products of two, and of the product of three.
    Products {
        /// The name among [`Quantitative::ALL`].
        name: &'static str,
        /// The number of SNPs.
        loci: usize,
        /// A coefficient for each order of term.
        coefficients: [f64; 3],
    },
    /// 200 SNPs that explain 30% of a variance of 1, in equal parts.
    Polygenic,
}

impl Quantitative {
    /// The tree paper's Tables 1 and 2, and its other traits.
    pub const ALL: [Self; 9] = {
        const fn products(name: &'static str, loci: usize, coefficients: [f64; 3]) -> Quantitative {
            Quantitative::Products { name, loci, coefficients }
        }
        [
            products("2snp-weak", 2, [0.07, 0.09, 0.0]),
            products("2snp-intermediate", 2, [0.125, 0.15, 0.0]),
            products("2snp-strong", 2, [0.2, 0.24, 0.0]),
            products("3snp-weak", 3, [0.025, 0.05, 0.1]),
            products("3snp-strong", 3, [0.05, 0.1, 0.2]),
            products("3snp-pure", 3, [0.0, 0.0, 0.4]),
            products("main", 2, [0.2, 0.0, 0.0]),
            products("noise", 2, [0.0; 3]),
            Self::Polygenic,
        ]
    };

    fn name(self) -> &'static str {
        if let Self::Products { name, .. } = self { name } else { "polygenic" }
    }
}

impl Model {
    /// The number of SNPs that take part.
    pub fn loci(&self) -> usize {
        match self {
            Self::Null => 0,
            Self::Pure2 | Self::Odds(_) | Self::Pattern(_) => 2,
            Self::Pure3 => 3,
            Self::Pure4 => 4,
            Self::Random(loci) => usize::from(*loci),
            Self::Table(penetrances) => penetrances.len().ilog(3) as usize,
            Self::Quantitative(Quantitative::Products { loci, .. }) => *loci,
            Self::Quantitative(Quantitative::Polygenic) => 200,
        }
    }

    /// Whether it is the quantitative trait without a cause, whose SNPs serve only for its check.
    pub fn is_noise(&self) -> bool {
        let Self::Quantitative(kind) = self else { return false };
        matches!(kind, Quantitative::Products { coefficients: [0.0, 0.0, 0.0], .. })
    }

    /// Parses a table of penetrances, separated by commas, semicolons or white space.
    ///
    /// # Errors
    /// A message, unless they are 3, 9, 27, … numbers from 0 to 1.
    pub fn table(text: &str) -> Result<Self, String> {
        let cells = text.replace("\",\"", " ");
        let cells = || cells.split(|one: char| one.is_whitespace() || one == ';');
        // Between penetrances there would be two commas in a row of three.
        let is_decimal = |cell: &str| {
            cell.split_once(',').is_none_or(|(_, after)| !after.is_empty() && !after.contains(','))
        };
        let decimal_mark = if !text.contains('.') && cells().all(is_decimal) { "." } else { " " };
        let text = cells().collect::<Vec<_>>().join(" ").replace(',', decimal_mark);
        let penetrance = |word: &str| {
            let value = word.trim_matches('"').parse().ok().filter(|one| (0.0..=1.0).contains(one));
            value.ok_or_else(|| {
                format!("a penetrance is a number from 0 to 1, not {}", quoted(word))
            })
        };
        let penetrances =
            text.split_whitespace().map(penetrance).collect::<Result<Vec<f64>, _>>()?;
        if !(1..=MAX_LOCI as u32).any(|loci| 3_usize.pow(loci) == penetrances.len()) {
            return Err(format!(
                "a table of k SNPs, up to {MAX_LOCI}, has 3^k penetrances (3, 9, 27, …) and nothing else, but this has {}",
                penetrances.len()
            ));
        }
        Ok(Self::Table(penetrances))
    }
}

impl FromStr for Model {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_lowercase();
        if let Some(penetrances) = name.strip_prefix("table:") {
            return Self::table(penetrances);
        }
        let number = |prefix: &str| name.strip_prefix(prefix)?.parse::<u16>().ok();
        if let Some(bits) = number("pattern:").or(number("m")).filter(|&bits| bits < 512) {
            return Ok(Self::Pattern(Pattern(bits)));
        }
        let mut named = [Self::Pure2, Self::Pure3, Self::Pure4, Self::Null]
            .into_iter()
            .chain(Quantitative::ALL.map(Self::Quantitative))
            .chain((1..=4).map(Self::Odds))
            .chain((2..=MAX_LOCI as u8).map(Self::Random));
        named.find(|model| model.to_string() == name).ok_or_else(|| {
            format!(
                "no model is named {}. There are pure2 to pure4, odds1 to odds4, pattern:0 to pattern:511, random2 to random{MAX_LOCI}, table:P,P,…, null, {}",
                quoted(text),
                Quantitative::ALL.map(Quantitative::name).join(", ")
            )
        })
    }
}

impl fmt::Display for Model {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Pure2 | Self::Pure3 | Self::Pure4 => write!(out, "pure{}", self.loci()),
            Self::Null => write!(out, "null"),
            Self::Odds(number) => write!(out, "odds{number}"),
            Self::Pattern(pattern) => write!(out, "pattern:{}", pattern.0),
            Self::Random(loci) => write!(out, "random{loci}"),
            Self::Table(values) => write!(out, "table:{}", joined(values, ",")),
            Self::Quantitative(kind) => write!(out, "{}", kind.name()),
        }
    }
}

pub fn joined(numbers: &[f64], separator: &str) -> String {
    numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(separator)
}

impl TryFrom<String> for Model {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Model> for String {
    fn from(model: Model) -> Self {
        model.to_string()
    }
}
