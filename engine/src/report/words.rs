//! Statistics and verdicts in the words of a report.

use interloci_core::text::counted;

use crate::methods::Verdict;

/// The length of a list with its noun, such as "2 pairs".
pub fn number_of<T>(items: &[T], noun: &str) -> String {
    counted(items.len() as u64, noun)
}

/// The sentence that counts the items beyond the first `shown`, if there are any.
pub fn and_more<T>(items: &[T], shown: usize, noun: &str) -> Option<String> {
    (items.len() > shown).then(|| format!("And {}.", number_of(&items[shown..], noun)))
}

pub fn only_if(applies: bool, text: String) -> String {
    if applies { text } else { String::new() }
}

/// A share with one decimal, rounded down so that only all of something is 100%.
pub fn percent(share: f64) -> String {
    format!("{}%", libm::floor(1000.0 * share + 1e-9) / 10.0)
}

/// A number with three significant digits.
pub fn figure(number: f64) -> String {
    if number.abs() < 1e-9 {
        return "0".into();
    }
    let decimals = 2.0 - libm::floor(libm::log10(number.abs() / 0.9995));
    format!("{number:.*}", decimals.max(0.0) as usize)
}

/// The trait's mean, such as "31% cases" or "mean 1.20".
pub fn level(mean: f64, is_binary: bool) -> String {
    if is_binary { format!("{:.0}% cases", 100.0 * mean) } else { format!("mean {}", figure(mean)) }
}

/// A class of risk pattern, such as "M27 (dominant)" or "M29".
pub fn class_label(class: &str, name: Option<&str>) -> String {
    name.map_or(class.to_owned(), |name| format!("{class} ({name})"))
}

pub fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Marginal => "one SNP explains it",
        Verdict::Linked => "a haplotype may explain it",
        Verdict::Unchecked => "too many pairs to check them all",
        Verdict::Scale => "the ranks of the trait show no interaction",
        Verdict::Interaction => "more than two main effects",
        Verdict::Joint => "no significant interaction",
    }
}

/// A p-value with two digits, from −log₁₀ p, so that it never underflows to 0.
pub fn p_value(log10p: f64) -> String {
    if log10p <= 0.0 {
        return "1".into();
    }
    let mut exponent = libm::ceil(log10p);
    let mut tenths = libm::round(10.0 * libm::exp10(exponent - log10p));
    if tenths >= 100.0 {
        (tenths, exponent) = (10.0, exponent - 1.0);
    }
    if exponent <= 3.0 {
        format!("{:.*}", exponent as usize + 1, tenths / libm::exp10(exponent + 1.0))
    } else {
        format!("{:.1}e-{exponent}", tenths / 10.0)
    }
}

/// A p-value with two digits, from p itself.
pub fn p_text(p: f64) -> String {
    p_value(-libm::log10(p))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn p_values_keep_two_digits_at_any_size() {
        let shown = [1.0, 0.5, 0.0123, 0.0999, 9.99e-5, 3.2e-7].map(|p: f64| p_value(-p.log10()));
        assert_eq!(shown, ["1", "0.50", "0.012", "0.10", "1.0e-4", "3.2e-7"]);
        assert_eq!(p_value(1000.5), "3.2e-1001");
    }
}
