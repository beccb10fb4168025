//! What people call the columns of their tables.

/// Names for a trait of any kind.
const TRAITS: [&str; 9] =
    ["pheno1", "pheno", "phenotype", "trait", "outcome", "response", "target", "label", "y"];
/// Names for a case/control trait.
const STATUSES: [&str; 7] =
    ["class", "status", "casecontrol", "case", "affected", "affection", "disease"];
/// Columns that are neither a variant nor the trait, unless they are asked for.
const COVARIATES: [&str; 9] =
    ["sex", "gender", "age", "smoke", "smoker", "smoking", "batch", "site", "population"];
/// Columns that give each sample a number of its own, which is not its ID.
const PLACES: [&str; 5] = ["plot", "order", "rank", "well", "tube"];
const FAMILIES: [&str; 6] = ["fid", "family", "familyid", "fam", "famid", "pedigree"];
const PARENTS: [&str; 6] = ["pat", "mat", "father", "mother", "sire", "dam"];
/// Names for a column of sample IDs, the most usual first. A word such as `id` may follow each.
const SAMPLES: [&[&str]; 4] = [
    &["id", "sample", "subject", "individual", "patient"],
    &["eid", "feid", "taxa", "taxon", "participant", "person", "ind", "indiv"],
    &["animal", "mouse", "accession"],
    &["line", "plant", "genotype", "cultivar", "strain", "name"],
];
/// The ranks in [`SAMPLES`] of the names that can only mean IDs.
pub const PLAIN_RANKS: std::ops::RangeTo<usize> = ..5;
/// The ranks in [`SAMPLES`] of the names that often mean something else.
pub const VAGUE_RANKS: std::ops::RangeFrom<usize> = 16..;
const MARKERS: [&str; 9] =
    ["rs", "snp", "marker", "variant", "locus", "allele", "clone", "probeset", "probe"];

/// A name in lower case, with only its letters and digits, as the lists here are written.
pub fn plain(name: &str) -> String {
    name.chars().filter(|one| one.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_listed(name: &str, lists: &[&[&str]]) -> bool {
    let name = plain(name);
    lists.iter().any(|list| list.contains(&&*name))
}

fn rank_among(lists: &[&[&str]], name: &str) -> Option<usize> {
    let (name, endings) = (plain(name), ["", "s", "id", "name", "no", "number", "code"]);
    let is_it = |noun: &&str| name.strip_prefix(noun).is_some_and(|rest| endings.contains(&rest));
    lists.iter().copied().flatten().position(is_it)
}

/// The rank of a name for sample IDs, where 0 is the most usual, if it is such a name.
pub fn rank_as_id(name: &str) -> Option<usize> {
    rank_among(&SAMPLES, name)
}

pub fn is_of_markers(name: &str) -> bool {
    rank_among(&[&MARKERS], name).is_some()
}

pub fn is_of_families(name: &str) -> bool {
    is_listed(name, &[&FAMILIES])
}

pub fn is_of_trait(name: &str) -> bool {
    is_listed(name, &[&TRAITS, &STATUSES])
}

pub fn is_of_covariate(name: &str) -> bool {
    is_listed(name, &[&COVARIATES])
}

/// Whether a column is known to say something about each sample, rather than to name it.
pub fn is_of_values(name: &str) -> bool {
    is_listed(name, &[&TRAITS, &STATUSES, &COVARIATES, &PLACES, &PARENTS, &FAMILIES])
}

/// Whether a name is like those of dbSNP, such as rs123.
pub fn is_dbsnp(name: &str) -> bool {
    name.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("rs"))
        && name[2..].starts_with(|c: char| c.is_ascii_digit())
}
