//! What chromosome names mean.

use crate::sort::Sort;
use std::collections::BTreeMap;

use super::{GenotypeSource, Genotypes, Variant, mask};

const HUMAN_AUTOSOMES: u32 = 22;
/// The number of diploid-looking variants on 24 or 26 that shows them not to be Y and MT.
const CONVINCING_VARIANTS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChromosomeKind {
    /// An autosome or an unknown chromosome, which is kept too.
    Autosome,
    X,
    Y,
    PseudoAutosomal,
    Mitochondrion,
    /// Z or W.
    OtherSex,
}

/// Tells autosomes from the rest, for the species that a study suggests.
#[derive(Clone, Copy, Debug)]
pub struct Chromosomes {
    /// The number of autosomes, if known. The next four numbers are PLINK's X, Y, XY and MT.
    pub autosomes: Option<u32>,
    /// Whether chromosomes were asked for by name, so that none is skipped.
    pub all_wanted: bool,
}

impl Chromosomes {
    pub const HUMAN: Self = Self { autosomes: Some(HUMAN_AUTOSOMES), all_wanted: false };

    pub fn of(variants: &[Variant], genotypes: &Genotypes) -> Self {
        let is_human = !runs(variants).any(|run| Self::rules_out_human(&run[0].chromosome))
            && !Self::haploids_look_diploid(variants, genotypes);
        Self { autosomes: is_human.then_some(HUMAN_AUTOSOMES), all_wanted: false }
    }

    /// Whether a name shows that 23 does not mean X, as when a study spells out X or counts past 26.
    pub fn rules_out_human(name: &str) -> bool {
        let name = chromosome_key(name);
        name.parse().is_ok_and(|number: u32| number > HUMAN_AUTOSOMES + 4)
            || matches!(name, "X" | "x" | "Z" | "z")
    }

    /// Whether 24 or 26 has heterozygotes, as in a sheep and not on a Y or a mitochondrion.
    fn haploids_look_diploid(variants: &[Variant], genotypes: &Genotypes) -> bool {
        let everyone = mask::everyone(genotypes.samples());
        let (mut diploid, mut haploid) = (0, 0);
        for (at, variant) in (0..).zip(variants) {
            if matches!(chromosome_key(&variant.chromosome), "24" | "26") {
                let [none, one, two, _] = genotypes.calls(at).count_codes(&everyone);
                diploid += usize::from(one > none.min(two));
                haploid += usize::from(one < none.min(two));
            }
        }
        diploid >= CONVINCING_VARIANTS.max(4 * haploid)
    }

    pub fn kind(self, name: &str) -> ChromosomeKind {
        use ChromosomeKind::*;
        let name = chromosome_key(name);
        if let Ok(number) = name.parse::<u32>() {
            return match self.autosomes.and_then(|last| number.checked_sub(last)) {
                Some(1) => X,
                Some(2) => Y,
                Some(3) => PseudoAutosomal,
                Some(4) => Mitochondrion,
                _ => Autosome,
            };
        }
        // An assembly's loose contigs are named as in chrY_KI270740v1_random.
        let is_contig = ["_random", "_alt", "_fix"].iter().any(|end| name.ends_with(end));
        let name = name.split('_').next().filter(|_| is_contig).unwrap_or(name);
        let is_any = |known: &[&str]| known.iter().any(|one| name.eq_ignore_ascii_case(one));
        let names: [(&[&str], _); _] = [
            (&["X"], X),
            (&["Y"], Y),
            (&["XY", "PAR1", "PAR2"], PseudoAutosomal),
            (&["M", "MT"], Mitochondrion),
            (&["Z", "W"], OtherSex),
        ];
        names.iter().find(|(known, _)| is_any(known)).map_or(Autosome, |&(_, kind)| kind)
    }

    pub fn is_autosome(self, name: &str) -> bool {
        self.kind(name) == ChromosomeKind::Autosome
    }

    pub fn is_analysed(self, name: &str) -> bool {
        self.all_wanted || self.is_autosome(name)
    }

    pub fn skips_by_guess(self, variants: &[Variant]) -> bool {
        let is_number = |name: &&str| chromosome_key(name).parse::<u32>().is_ok();
        let mut numbers = runs(variants).map(|run| &*run[0].chromosome).filter(is_number);
        self.autosomes == Some(HUMAN_AUTOSOMES) && numbers.any(|name| !self.is_analysed(name))
    }

    /// One spelling for all the names of a chromosome: `chrX`, `x` and a human's `23` give `X`.
    pub fn canonical(self, name: &str) -> &str {
        match self.kind(name) {
            ChromosomeKind::X => "X",
            ChromosomeKind::Y => "Y",
            ChromosomeKind::PseudoAutosomal => "XY",
            ChromosomeKind::Mitochondrion => "MT",
            ChromosomeKind::Autosome | ChromosomeKind::OtherSex => {
                let key = chromosome_key(name);
                // Plant genomes have chr01.
                key.strip_prefix('0').filter(|rest| rest.parse::<u32>().is_ok()).unwrap_or(key)
            }
        }
    }
}

fn runs(variants: &[Variant]) -> impl Iterator<Item = &[Variant]> {
    variants.chunk_by(|a, b| a.chromosome == b.chromosome)
}

/// Each chromosome's variants by position, and then by their order in the input.
pub fn in_genome_order(variants: &[Variant]) -> Vec<Vec<u32>> {
    let (mut numbers, mut chromosomes) = (BTreeMap::new(), Vec::<Vec<u32>>::new());
    let mut places = 0..;
    for run in runs(variants) {
        let number = *numbers.entry(chromosome_key(&run[0].chromosome)).or_insert_with(|| {
            chromosomes.push(Vec::new());
            chromosomes.len() - 1
        });
        chromosomes[number].extend(places.by_ref().take(run.len()));
    }
    for members in &mut chromosomes {
        members.order_by_key(|&at| variants[at as usize].position);
    }
    chromosomes
}

/// The name without its `chr`, so that `chr1` and `1` are one chromosome.
pub fn chromosome_key(name: &str) -> &str {
    match name.split_at_checked(3) {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case("chr") => rest,
        Some(("NC_", accession)) => of_refseq(accession).unwrap_or(name),
        _ => name,
    }
}

/// The chromosome of a human's or a mouse's RefSeq accession, which is given without its `NC_`.
fn of_refseq(accession: &str) -> Option<&str> {
    let digits = accession.split('.').next().filter(|digits| digits.len() == 6)?;
    match digits.parse().ok()? {
        1..=HUMAN_AUTOSOMES => Some(digits.trim_start_matches('0')),
        23 | 86 => Some("X"),
        24 | 87 => Some("Y"),
        12_920 | 1807 | 5089 => Some("MT"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn autosomes_with(names: &[&str], call: impl Fn(usize) -> u8) -> Vec<bool> {
        let variant = |&name: &&str| Variant::new("", name.into(), 0, ["A".into(), "C".into()]);
        let genotypes = Genotypes::from_fn(names.len(), 40, |_, sample| call(sample));
        let variants: Vec<_> = names.iter().map(variant).collect();
        let chromosomes = Chromosomes::of(&variants, &genotypes);
        names.iter().map(|name| chromosomes.is_autosome(name)).collect()
    }

    fn autosomes(names: &[&str]) -> Vec<bool> {
        autosomes_with(names, |_| 0)
    }

    #[test]
    fn heterozygotes_on_26_mean_a_sheep() {
        let names = [&["23"][..], &["26"; 20]].concat();
        assert!(autosomes_with(&names, |sample| [0, 1, 1, 2][sample % 4])[0]);
        assert!(!autosomes_with(&names, |sample| [0, 2][sample % 2])[0]);
    }

    #[test]
    fn human_numbers_and_letters_are_not_autosomes() {
        assert_eq!(autosomes(&["0", "22", "23", "26"]), [true, true, false, false]);
        assert_eq!(autosomes(&["chr1", "chrX", "chrM", "scaffold_3"]), [true, false, false, true]);
    }

    #[test]
    fn chromosome_23_is_an_autosome_in_cattle() {
        assert_eq!(autosomes(&["23", "29"]), [true, true]);
        assert_eq!(autosomes(&["23", "X"]), [true, false]);
    }
}
