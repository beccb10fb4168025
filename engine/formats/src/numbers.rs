//! Numbers as people write them: with a decimal comma, a mark between thousands, or a unit.

/// A number with a decimal point or comma, and nothing else.
pub fn plain(text: &str) -> Option<f64> {
    let number = match *text.as_bytes() {
        [digit @ b'0'..=b'9'] => return Some(f64::from(digit - b'0')),
        _ => text.parse::<f64>().or_else(|_| text.replace(',', ".").replace('−', "-").parse()),
    };
    number.ok().filter(|number| number.is_finite())
}

/// A number with what stands before and after it, as in `$1,200` or `51 y`.
#[derive(Clone, Copy)]
pub struct Quantity<'a> {
    prefix: &'a str,
    pub digits: &'a str,
    unit: &'a str,
}

const SPACES: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

impl<'a> Quantity<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let rest = text.trim_start_matches(['$', '€', '£', '¥', '<', '>', '≤', '≥', '~', ' ']);
        let unsigned = rest.strip_prefix(['-', '−', '+']).unwrap_or(rest);
        let is_of_number =
            |one: char| one.is_ascii_digit() || ".,".contains(one) || SPACES.contains(&one);
        let after = unsigned.trim_start_matches(is_of_number);
        let digits = rest[..rest.len() - after.len()].trim_end_matches(SPACES);
        let (prefix, unit) = (&text[..text.len() - rest.len()], &rest[digits.len()..]);
        // A unit may end in a power, as kg/m2 does. Any other digit makes a range, a date or a code.
        let bare = after.strip_suffix(['2', '3']).filter(|bare| bare.ends_with(['m', '^']));
        let is_unit = !bare.unwrap_or(after).contains(|one: char| one.is_ascii_digit());
        let starts_with_digit = unsigned.starts_with(|one: char| one.is_ascii_digit());
        (starts_with_digit && is_unit).then_some(Self { prefix, digits, unit })
    }

    /// Whether this is a measured number, unlike the bound `<5` or the likely code `1A`.
    fn is_exact(self) -> bool {
        !self.prefix.contains(['<', '>', '≤', '≥']) && !self.unit.starts_with(char::is_uppercase)
    }

    /// The thousands separator, if the digits leave no doubt about it.
    fn thousands_mark(self) -> Option<char> {
        let mut marks = self.digits.chars().filter(|one| ".,".contains(*one));
        marks.next().filter(|_| marks.next().is_some())
    }

    fn without_marks(self, mark: Option<char>) -> Option<String> {
        let is_mark = |one: char| Some(one) == mark || SPACES.contains(&one);
        let whole = self.digits.split(|one| ".,".contains(one) && !is_mark(one)).next()?;
        let is_grouped = whole.split(is_mark).skip(1).all(|group| group.len() == 3);
        let text = format!("{}{}", whole.replace(is_mark, ""), &self.digits[whole.len()..]);
        (is_grouped && plain(&text).is_some()).then_some(text)
    }
}

/// The bare numbers of some cells, if all are quantities that are written alike.
pub fn bare<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Vec<String>> {
    let all: Vec<_> = cells.map(Quantity::parse).collect::<Option<_>>()?;
    let (first, mark) = (all.first()?, all.iter().find_map(|one| one.thousands_mark()));
    let is_alike = |one: &Quantity| {
        one.is_exact() && one.prefix == first.prefix && one.unit.trim() == first.unit.trim()
    };
    all.iter().map(|one| one.without_marks(mark).filter(|_| is_alike(one))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_and_marks_come_off_only_if_all_cells_have_the_same() {
        let read = |cells: &str| Some(bare(cells.split('|'))?.join("|"));
        assert_eq!(read("3,775.0|950.5|1,200").as_deref(), Some("3775.0|950.5|1200"));
        assert_eq!(read("3.775,0|12,5").as_deref(), Some("3775,0|12,5"));
        assert_eq!(read("1 200 kg/m2|-3kg/m2").as_deref(), Some("1200|-3"));
        assert_eq!(read("$1,000,000|$20").as_deref(), Some("1000000|20"));
        for cells in ["51 y|6 mo", "51 y|60", "<5|<7", "1A|2A", "40-49|50-59", "1.2.2020|3.4.2021"]
        {
            assert_eq!(read(cells), None, "{cells}");
        }
    }
}
