//! A paragraph of a summary, for the terminal and for the page.

/// Lines of text, and then perhaps a table.
#[derive(Clone, Debug, Default)]
pub struct Paragraph {
    /// The lines. Two more leading spaces nest a line under the one above.
    pub lines: Vec<String>,
    /// The header, and the rows.
    pub table: Vec<Vec<String>>,
    /// Whether the columns after the first are aligned right.
    pub is_of_numbers: bool,
    /// Whether the page has a figure in its place.
    pub is_drawn: bool,
}

impl From<Vec<String>> for Paragraph {
    fn from(lines: Vec<String>) -> Self {
        Self { lines, ..Self::default() }
    }
}

impl Paragraph {
    /// A table under some lines. A header without rows is dropped.
    pub fn table(
        lines: Vec<String>,
        header: &[&str],
        rows: impl Iterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.iter().map(ToString::to_string).collect();
        let table: Vec<_> = [header].into_iter().chain(rows).collect();
        Self { table: if table.len() > 1 { table } else { Vec::new() }, ..lines.into() }
    }

    pub fn titled(title: String, header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Self {
        Self { is_of_numbers: true, ..Self::table(vec![title], header, rows) }
    }

    pub fn drawn(self) -> Self {
        Self { is_drawn: true, ..self }
    }

    pub fn for_terminal(&self) -> String {
        let width = |at: usize| self.table.iter().map(|row| row[at].chars().count()).max();
        let widths = Vec::from_iter((0..self.table.first().map_or(0, Vec::len)).filter_map(width));
        let indent = if self.lines.is_empty() { "" } else { "  " };
        let row = |row: &Vec<String>| {
            let cell = |(at, (cell, &width)): (usize, (&String, _))| match at {
                1.. if self.is_of_numbers => format!(" {cell:>width$}  "),
                _ => format!("{cell:width$}  "),
            };
            let cells: String = row.iter().zip(&widths).enumerate().map(cell).collect();
            format!("{indent}{}", cells.trim_end())
        };
        self.lines.iter().cloned().chain(self.table.iter().map(row)).collect::<Vec<_>>().join("\n")
    }
}
