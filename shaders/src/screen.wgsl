// One invocation screens two columns, whose counts share their words, against a few rows for one
// trait.

// The constants let the compiler drop whatever a scan does not need.
override SLOTS: u32;
// Whether the strata are just the two classes, of which the second is counted.
override TWO_CLASSES: bool;
override SEGMENTED: bool;
// The kind of each screen's bound, in four bits each, and how many they are.
override BOUNDS: u32;
override SCREENS: u32;
// An invocation's rows.
override HEIGHT: u32;

// A SNP's own sizes and sums of the trait, by slot.
struct Totals {
    sizes: vec4f,
    sums: vec4f,
    copies: vec2f,
    lost_squares: f32,
    padding: f32,
}

// Each of a stratum's samples adds `weight` to the sums of the traits that its bits mark.
struct Stratum {
    weight: f32,
    traits: u32,
}

struct Hit {
    // The pair's place among the rows that have lists, and among the tile's columns.
    row: u32,
    column: u32,
    trait_index: u32,
    // A bit for each screen that it passed.
    screens: u32,
    // The sizes and then the sums, by the row's slot and the column's.
    cells: array<f32, 18>,
}

struct Hits {
    // The number of hits, even past the end of `list`, which shows how much room is needed.
    count: atomic<u32>,
    list: array<Hit>,
}

// The totals of the row SNPs and of the column SNPs, for each trait.
@group(0) @binding(2) var<storage, read> row_snps: array<Totals>;
@group(0) @binding(3) var<storage, read> column_snps: array<Totals>;
@group(0) @binding(4) var<storage, read> strata: array<Stratum>;
@group(0) @binding(5) var<storage, read> starts: array<u32>;
@group(0) @binding(6) var<storage, read> counts: array<u32>;
@group(0) @binding(7) var<storage, read_write> hits: Hits;

fn words_at(at: u32) -> vec3u {
    var words = vec3(counts[at], counts[at + shape.column_words], 0u);
    if SLOTS == 3u {
        words.z = counts[at + 2u * shape.column_words];
    }
    return words;
}

// Both columns' counts of one list's samples in slots 1, 2 and 3. Counts are exact in f32.
fn counted(list: u32, row: u32, word: u32) -> mat2x3f {
    var words = words_at(counts_place(0u, list, row) + word);
    var low = words & vec3(0xffffu);
    var high = words >> vec3(16u);
    if SEGMENTED {
        let which = (shape.first_row + row) * list_count() + list;
        let entries = starts[which + 1u] - starts[which];
        for (var segment = 1u; segment * SEGMENT < entries; segment++) {
            words = words_at(counts_place(segment, list, row) + word);
            low += words & vec3(0xffffu);
            high += words >> vec3(16u);
        }
    }
    return mat2x3f(vec3f(low), vec3f(high));
}

// Both columns' tables of slots 1 to 3 in one stratum.
fn in_stratum(stratum: u32, row: u32, word: u32) -> array<Cells, 2> {
    let first = counted(stratum * SLOTS, row, word);
    let second = counted(stratum * SLOTS + 1u, row, word);
    var third = mat2x3f();
    if SLOTS == 3u {
        third = counted(stratum * SLOTS + 2u, row, word);
    }
    return array(Cells(first[0], second[0], third[0]), Cells(first[1], second[1], third[1]));
}

// A pair's tables of slots 1 to 3.
struct Rare {
    sizes: Cells,
    sums: Cells,
}

fn weighed(row: u32, word: u32, trait_index: u32) -> array<Rare, 2> {
    if TWO_CLASSES {
        let others = in_stratum(0u, row, word);
        let own = in_stratum(1u, row, word);
        return array(Rare(others[0] + own[0], own[0]), Rare(others[1] + own[1], own[1]));
    }
    var low: Rare;
    var high: Rare;
    for (var at = 0u; at < shape.strata; at++) {
        let is_partition = f32(at < shape.partition_strata);
        let weight = select(0.0, strata[at].weight, ((strata[at].traits >> trait_index) & 1u) != 0u);
        if is_partition != 0.0 || weight != 0.0 {
            let own = in_stratum(at, row, word);
            low = Rare(low.sizes + own[0] * is_partition, low.sums + own[0] * weight);
            high = Rare(high.sizes + own[1] * is_partition, high.sums + own[1] * weight);
        }
    }
    return array(low, high);
}

// The table of slots 0 to 2, from that of slots 1 to 3 and the SNPs' own totals.
fn completed(rare: Cells, of_row: vec4f, of_column: vec4f) -> Cells {
    var first_column = of_row.yz - vec2(rare[0].x + rare[0].y, rare[1].x + rare[1].y);
    var first_row = of_column.yz - rare[0].xy - rare[1].xy;
    var corner = of_column.x;
    if SLOTS == 3u {
        first_column -= vec2(rare[0].z, rare[1].z);
        first_row -= rare[2].xy;
        corner -= of_row.w - dot(rare[2], ONES);
    }
    return Cells(
        vec3(corner - first_column.x - first_column.y, first_row),
        vec3(first_column.x, rare[0].xy),
        vec3(first_column.y, rare[1].xy),
    );
}

// A bit in the place of the screen, if there is such a screen and the pair passes it.
fn verdict(pair: Pair, screen: u32) -> u32 {
    let bound = (BOUNDS >> (4u * screen)) & 15u;
    return u32(screen < SCREENS && passes(pair, bound, shape.screens[screen].xy)) << screen;
}

fn screen_pair(row: u32, column: u32, trait_index: u32, rare: Rare, first: Totals, second: Totals) {
    if column >= shape.columns || column < first_partner(row) {
        return;
    }
    let a = completed(rare.sizes, first.sizes, second.sizes);
    let b = completed(rare.sums, first.sums, second.sums);
    let squares = 0.9999 * shape.total_squares - first.lost_squares - second.lost_squares;
    let copies = array(vec3(0.0, first.copies), vec3(0.0, second.copies));
    let pair = Pair(a, b, total(a), total(b), copies[0], copies[1], squares);
    // In a loop, a compiler would keep every bound, and the registers of the largest.
    let passed = verdict(pair, 0u) | verdict(pair, 1u) | verdict(pair, 2u) | verdict(pair, 3u);
    if passed == 0u {
        return;
    }
    let place = atomicAdd(&hits.count, 1u);
    if place < arrayLength(&hits.list) {
        hits.list[place] = Hit(shape.first_row + row, shape.first_column + column, trait_index, passed, array(
            a[0].x, a[0].y, a[0].z, a[1].x, a[1].y, a[1].z, a[2].x, a[2].y, a[2].z,
            b[0].x, b[0].y, b[0].z, b[1].x, b[1].y, b[1].z, b[2].x, b[2].y, b[2].z,
        ));
    }
}

// Along x are the words of a plane, and along y their low 16 bits and then the rows.
@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let bit = id.y % 16u;
    let column = 32u * id.x + bit;
    let first_row = id.y / 16u * HEIGHT;
    let trait_index = id.z;
    if column < shape.columns && column + 16u >= first_partner(first_row) {
        let low = column_snps[column * shape.traits + trait_index];
        let high = column_snps[min(column + 16u, shape.columns - 1u) * shape.traits + trait_index];
        for (var row = first_row; row < min(first_row + HEIGHT, shape.rows); row++) {
            let rare = weighed(row, bit * panel_stride() + id.x, trait_index);
            let own = row_snps[(shape.first_row + row) * shape.traits + trait_index];
            screen_pair(row, column, trait_index, rare[0], own, low);
            screen_pair(row, column + 16u, trait_index, rare[1], own, high);
        }
    }
    finish(local);
}
