//! The structs that the shaders share with the host. `common.wgsl` explains their fields.

use bytemuck::{Pod, Zeroable};

use crate::scan::snp::Snp;
use crate::scan::strata::{Stratum, StratumRole};
use crate::scan::tile::{Survivor, Tile};

/// A list is padded to a multiple of this many entries.
pub const LIST_PADDING: u32 = 16;
/// A list is counted in segments of this many entries.
pub const SEGMENT: u32 = 4080;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Shape {
    pub sample_words: u32,
    pub slots: u32,
    pub columns: u32,
    pub column_words: u32,
    pub first_row: u32,
    pub rows: u32,
    pub segments: u32,
    pub first_column: u32,
    pub first_partner: u32,
    pub diagonal: u32,
    pub strata: u32,
    pub partition_strata: u32,
    pub traits: u32,
    pub total_squares: f32,
    pub slack: f32,
    pub padding: u32,
    pub screens: [[f32; 4]; 4],
}

impl Shape {
    /// The lists of each row.
    pub fn lists(&self) -> u32 {
        self.strata * self.slots
    }

    /// The words in a panel's row.
    pub fn panel_stride(&self) -> u32 {
        (self.slots * self.column_words).next_multiple_of(4)
    }

    pub fn panel_bytes(&self) -> u64 {
        4 * u64::from(self.panel_stride()) * (1 + 32 * u64::from(self.sample_words))
    }

    /// The bytes of one row's counts.
    pub fn count_bytes(&self) -> u64 {
        64 * u64::from(self.panel_stride()) * u64::from(self.segments * self.lists())
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GpuStratum {
    weight: f32,
    traits: u32,
}

impl GpuStratum {
    pub fn new(&Stratum { weight, trait_index, role, .. }: &Stratum) -> Self {
        Self { weight, traits: if role == StratumRole::Base { 3 } else { 1 } << trait_index }
    }
}

/// The code in each slot of each SNP.
pub fn codes(snps: &[Snp]) -> Vec<[u32; 4]> {
    snps.iter().map(|snp| snp.codes.map(u32::from)).collect()
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GpuHit {
    pub row: u32,
    pub column: u32,
    pub trait_index: u32,
    pub screens: u32,
    pub cells: [[f32; 9]; 2],
}

impl GpuHit {
    /// The hit as a survivor. Its row and column must lie within `tile`.
    pub fn survivor<'a>(&self, tile: &'a Tile) -> Survivor<'a> {
        Survivor {
            row: &tile.rows[self.row as usize],
            column: &tile.columns[self.column as usize],
            trait_index: self.trait_index as usize,
            screens: self.screens as u8,
            cells: self.cells,
        }
    }
}

/// The bytes of a buffer with room for `hits` hits, after their count.
pub fn hit_bytes(hits: u64) -> u64 {
    4 + hits * size_of::<GpuHit>() as u64
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use wgpu::naga;

    use super::*;
    use crate::scan::strata::Totals;

    fn in_shader(name: &str) -> (Vec<(String, usize)>, usize) {
        let module = naga::front::wgsl::parse_str(interloci_shaders::SCREEN).unwrap();
        let (_, found) =
            module.types.iter().find(|(_, one)| one.name.as_deref() == Some(name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name}") };
        let fields =
            members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize));
        (fields.collect(), *span as usize)
    }

    macro_rules! on_host {
        ($type:ty: $($field:ident),*) => {
            (vec![$((stringify!($field).to_owned(), offset_of!($type, $field))),*], size_of::<$type>())
        };
    }

    #[test]
    fn the_shaders_lay_out_each_struct_as_the_host_does() {
        assert_eq!(in_shader("Stratum"), on_host!(GpuStratum: weight, traits));
        assert_eq!(
            in_shader("Totals"),
            on_host!(Totals: sizes, sums, copies, lost_squares, padding)
        );
        assert_eq!(in_shader("Hit"), on_host!(GpuHit: row, column, trait_index, screens, cells));
        assert_eq!(
            in_shader("Shape"),
            on_host!(Shape: sample_words, slots, columns, column_words, first_row, rows, segments,
                first_column, first_partner, diagonal, strata, partition_strata, traits,
                total_squares, slack, padding, screens)
        );
    }
}
