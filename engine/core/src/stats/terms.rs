//! The genetic part of a regression: functions of a pair's nine cells, row by row.

/// A predictor's value in each cell.
pub type Term = [f64; 9];

pub const CONSTANT: Term = [1.0; 9];
const FIRST_COPIES: Term = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0];
const SECOND_COPIES: Term = [0.0, 1.0, 2.0, 0.0, 1.0, 2.0, 0.0, 1.0, 2.0];

/// The product of the SNPs' allele counts.
pub const PRODUCT: Term = [0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 0.0, 2.0, 4.0];

pub const ALLELIC_MAIN_EFFECTS: [Term; 3] = [CONSTANT, FIRST_COPIES, SECOND_COPIES];

/// A level for each genotype of the first SNP, and of the second.
pub const GENOTYPES: [[Term; 3]; 2] = [
    [indicator(0b111_000_000), indicator(0b000_111_000), indicator(0b000_000_111)],
    [indicator(0b100_100_100), indicator(0b010_010_010), indicator(0b001_001_001)],
];

pub const GENOTYPIC_MAIN_EFFECTS: [Term; 5] =
    [GENOTYPES[0][0], GENOTYPES[0][1], GENOTYPES[0][2], GENOTYPES[1][1], GENOTYPES[1][2]];

/// A level for each cell. A fit passes over those that are empty or already accounted for.
pub const CELLS: [Term; 9] = {
    let (mut terms, mut cell) = ([[0.0; 9]; 9], 0);
    while cell < 9 {
        terms[cell][cell] = 1.0;
        cell += 1;
    }
    terms
};

/// The term that is 1 in the cells that `bits` marks, from its highest bit.
pub const fn indicator(bits: u16) -> Term {
    let (mut term, mut cell) = ([0.0; 9], 0);
    while cell < 9 {
        term[cell] = (bits >> (8 - cell) & 1) as f64;
        cell += 1;
    }
    term
}
