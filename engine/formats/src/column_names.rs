//! What people call the columns of their tables.

/// The column of the trait.
pub const TRAITS: [&str; 16] = [
    "pheno1",
    "pheno",
    "phenotype",
    "trait",
    "class",
    "status",
    "casecontrol",
    "case",
    "affected",
    "affection",
    "disease",
    "outcome",
    "response",
    "target",
    "label",
    "y",
];
/// Columns that are neither a variant nor the trait, unless they are asked for.
pub const COVARIATES: [&str; 9] =
    ["sex", "gender", "age", "smoke", "smoker", "smoking", "batch", "site", "population"];
/// Columns that give each sample a number of its own, which is not its ID.
const PLACES: [&str; 5] = ["plot", "order", "rank", "well", "tube"];
const FAMILIES: [&str; 6] = ["fid", "family", "familyid", "fam", "famid", "pedigree"];
const PARENTS: [&str; 6] = ["pat", "mat", "father", "mother", "sire", "dam"];
/// What a sample is called, the most usual first. Each may be followed by a word such as `id`.
const SAMPLES: [&str; 22] = [
    "id",
    "sample",
    "subject",
    "individual",
    "patient",
    "eid",
    "feid",
    "taxa",
    "taxon",
    "participant",
    "person",
    "ind",
    "indiv",
    "animal",
    "mouse",
    "accession",
    "line",
    "plant",
    "genotype",
    "cultivar",
    "strain",
    "name",
];
/// The first of those names can only mean IDs, and the last often mean something else.
pub const PLAIN_RANKS: std::ops::RangeTo<usize> = ..5;
pub const VAGUE_RANKS: std::ops::RangeFrom<usize> = 16..;
const MARKERS: [&str; 9] =
    ["rs", "snp", "marker", "variant", "locus", "allele", "clone", "probeset", "probe"];

/// A name in lower case, without what parts its words. The lists here are written so.
pub fn plain(name: &str) -> String {
    name.chars().filter(|one| one.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn rank_among(nouns: &[&str], name: &str) -> Option<usize> {
    let name = plain(name);
    let is_it = |noun: &&str| {
        let rest = name.strip_prefix(noun);
        rest.is_some_and(|rest| ["", "s", "id", "name", "no", "number", "code"].contains(&rest))
    };
    nouns.iter().position(is_it)
}

/// How usual a name is for the samples' IDs, from 0, if it is such a name.
pub fn rank_as_id(name: &str) -> Option<usize> {
    rank_among(&SAMPLES, name)
}

pub fn is_of_markers(name: &str) -> bool {
    rank_among(&MARKERS, name).is_some()
}

pub fn is_of_families(name: &str) -> bool {
    FAMILIES.contains(&&*plain(name))
}

/// Whether a column is known to say something about each sample, rather than to name it.
pub fn is_of_values(name: &str) -> bool {
    let name = plain(name);
    [&TRAITS[..], &COVARIATES, &PLACES, &PARENTS, &FAMILIES]
        .iter()
        .any(|list| list.contains(&&*name))
}

/// Whether a name is like those of dbSNP, such as rs123.
pub fn is_dbsnp(name: &str) -> bool {
    name.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("rs"))
        && name[2..].starts_with(|c: char| c.is_ascii_digit())
}
