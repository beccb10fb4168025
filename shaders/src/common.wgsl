// Declarations that every pass shares.

struct Shape {
    // The words in one plane of a SNP's calls, at 32 samples each.
    sample_words: u32,
    // How many slots are counted: the two rarer genotypes, and perhaps missing calls.
    slots: u32,
    columns: u32,
    // The words in one plane of a panel's row, at 32 columns each. A power of two.
    column_words: u32,
    // The rows to work on, among those that have lists.
    first_row: u32,
    rows: u32,
    // The most segments that a list is counted in.
    segments: u32,
    // Where the panel's first column stands among the tile's columns.
    first_column: u32,
    // The first of the tile's columns that row 0 is paired with, and whether each further row
    // starts one later.
    first_partner: u32,
    diagonal: u32,
    // The sets of samples that are counted apart. The first few hold each sample once.
    strata: u32,
    partition_strata: u32,
    // The traits that the strata make up.
    traits: u32,
    // A quantitative trait's sum of squares, and the slack of its rounding.
    total_squares: f32,
    slack: f32,
    padding: u32,
    // The screens, each starting with the base and the slope of its threshold.
    screens: array<vec4f, 4>,
}

// A SNP's code in each slot. Slot 0 is the commonest genotype, and slot 3 the missing call.
alias Codes = vec4u;

@group(0) @binding(0) var<uniform> shape: Shape;
// Workgroups that ran to their end. Drivers have been seen to drop long dispatches silently.
@group(0) @binding(1) var<storage, read_write> finished: atomic<u32>;

fn finish(local_index: u32) {
    if local_index == 0u {
        atomicAdd(&finished, 1u);
    }
}

// Which of 32 samples have `code`, from the two planes of their calls.
fn having(low: u32, high: u32, code: u32) -> u32 {
    return select(~low, low, (code & 1u) != 0u) & select(~high, high, (code & 2u) != 0u);
}

// A row has a list for each counted slot of each stratum.
fn list_count() -> u32 {
    return shape.strata * shape.slots;
}

// The words in a panel's row: a plane for each counted slot, padded to whole vectors.
fn panel_stride() -> u32 {
    return (shape.slots * shape.column_words + 3u) & ~3u;
}

// The first of the panel's columns that a row is paired with.
fn first_partner(row: u32) -> u32 {
    let in_tile = shape.first_partner + shape.diagonal * (shape.first_row + row);
    return max(in_tile, shape.first_column) - shape.first_column;
}

// The most entries whose counts fit 12 bits. A longer list is counted in segments.
const SEGMENT = 4080u;

// The word where the counts of one segment start. They are 16 rows, each laid out like a panel's.
// Word w of row k has the counts of two bits of the panel's word w: bit k in its low half, and
// bit k + 16 in its high half. So neighbours write neighbouring words, and read them too.
fn counts_place(segment: u32, list: u32, row: u32) -> u32 {
    return ((segment * list_count() + list) * shape.rows + row) * 16u * panel_stride();
}
