//! Tab-separated tables that R, pandas and spreadsheets read as they are meant.

use std::io::{self, Write};

/// What a cell holds.
pub enum Value<'a> {
    Text(&'a str),
    Count(i64),
    /// A statistic or a share, with six decimals.
    Real(f64),
    /// A p-value, with six significant digits.
    Chance(f64),
    /// A number of any size or sign, with seven significant digits.
    Measure(f64),
    Absent,
}

/// A column's name, and how to get its cell from a row.
pub type Column<R> = (&'static str, for<'a> fn(&'a R) -> Value<'a>);

pub fn write<R>(
    columns: &[Column<R>],
    rows: impl IntoIterator<Item = R>,
    out: &mut impl Write,
) -> io::Result<()> {
    let names: Vec<_> = columns.iter().map(|(name, _)| *name).collect();
    writeln!(out, "{}", names.join("\t"))?;
    rows.into_iter().try_for_each(|row| write_row(columns.iter().map(|(_, cell)| cell(&row)), out))
}

pub fn write_row<'a>(
    cells: impl IntoIterator<Item = Value<'a>>,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut digits = itoa::Buffer::new();
    for (at, cell) in cells.into_iter().enumerate() {
        if at > 0 {
            out.write_all(b"\t")?;
        }
        match cell {
            Value::Text(text) => write_text(text, out)?,
            Value::Count(count) => out.write_all(digits.format(count).as_bytes())?,
            Value::Measure(measure) | Value::Real(measure @ 1e9..) => write!(out, "{measure:.6e}")?,
            Value::Real(real) | Value::Chance(real @ 0.1..) => {
                if real <= -5e-7 {
                    out.write_all(b"-")?;
                }
                // Integers print several times faster than `{:.6}`, which would outlast a small scan.
                let millionths = (real.abs() * 1e6 + 0.5) as u64;
                out.write_all(digits.format(millionths / 1_000_000).as_bytes())?;
                out.write_all(b".")?;
                out.write_all(&digits.format(millionths % 1_000_000 + 1_000_000).as_bytes()[1..])?
            }
            Value::Chance(0.0) => out.write_all(b"0")?,
            Value::Chance(p) => write!(out, "{p:.5e}")?,
            Value::Absent => out.write_all(b"NA")?,
        }
    }
    out.write_all(b"\n")
}

/// Writes a header of names from a user's file.
pub fn write_names<'a>(
    names: impl Iterator<Item = &'a str>,
    out: &mut impl Write,
) -> io::Result<()> {
    write_row(names.map(Value::Text), out)
}

/// Text that a spreadsheet would run as a formula gets a leading apostrophe, and text with a
/// character that R or pandas gives a meaning to is quoted.
fn write_text(text: &str, out: &mut impl Write) -> io::Result<()> {
    let is_formula = text.len() > 1 && text.starts_with(['=', '+', '-', '@']);
    if is_formula || text.bytes().any(|byte| b"\"'#\t\r\n".contains(&byte)) {
        write!(out, "\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))
    } else {
        out.write_all(text.as_bytes())
    }
}
