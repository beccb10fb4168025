//! Numbers and names within sentences and tables.

pub mod tsv;

/// A count with commas between its thousands.
pub fn thousands(count: impl Into<u64>) -> String {
    match count.into() {
        small @ 0..1000 => small.to_string(),
        large => format!("{},{:03}", thousands(large / 1000), large % 1000),
    }
}

/// Text from a user's file, with the characters that a terminal would obey, or XML refuse, replaced.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace(is_unsafe, "\u{fffd}")
}

/// A count with its noun, as in "1 pair" or "2 pairs".
pub fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    let plural = match noun.split_at(noun.len() - 1) {
        (stem, "y") => format!("{stem}ies"),
        (stem, "f") => format!("{stem}ves"),
        _ => format!("{noun}s"),
    };
    format!("{} {}", thousands(count), agree(count, noun, &plural))
}

/// The word that agrees with a count.
pub fn agree<'a>(count: impl Into<u64>, singular: &'a str, plural: &'a str) -> &'a str {
    if count.into() == 1 { singular } else { plural }
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 5;
    match names {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] if most.len() <= SHOWN => format!("{} and {last}", most.join(", ")),
        _ => {
            let more = thousands((names.len() - SHOWN) as u64);
            format!("{} and {} more", names[..SHOWN].join(", "), more)
        }
    }
}

/// The genotype with so many copies of the counted allele: in letters, where the alleles have any.
pub fn genotype(counted: &str, other: &str, copies: usize) -> String {
    match (counted, other) {
        ("1", "0") => copies.to_string(),
        ("0", "1") => (2 - copies).to_string(),
        _ => {
            let [first, second] = [2, 1].map(|least| if copies >= least { counted } else { other });
            format!("{first}/{second}")
        }
    }
}

/// A field quoted for a message, and shortened, since a file of the wrong kind has long ones.
pub fn quoted(field: &str) -> String {
    const LONGEST: usize = 40;
    let start: String = field.chars().take(LONGEST).collect();
    format!("{start:?}{}", if start.len() < field.len() { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_parted() {
        let found = [0_u64, 999, 1000, 49_995_007].map(thousands);
        assert_eq!(found, ["0", "999", "1,000", "49,995,007"]);
    }
}
