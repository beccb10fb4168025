// One invocation adds 128 bits of the panel's rows over one segment of a list, with carry-save
// adders (Harley–Seal). A few neighbours walk the same list and read one cache line between them.
// A workgroup's many lists all read the same columns, so most reads find their line in the cache.

@group(0) @binding(2) var<storage, read> starts: array<u32>;
// Every list is padded to a multiple of 16 entries.
@group(0) @binding(3) var<storage, read> entries: array<vec4u>;
@group(0) @binding(4) var<storage, read> panel: array<Digit>;
@group(0) @binding(5) var<storage, read_write> counts: array<vec4u>;

// A workgroup's digits and rows.
override WIDTH: u32;
override HEIGHT: u32;

// One bit of each of 128 counts.
alias Digit = vec4u;

struct Nibble {
    ones: Digit,
    twos: Digit,
    fours: Digit,
    eights: Digit,
}

struct Added {
    sum: Nibble,
    carry: Digit,
}

fn full_add(digit: ptr<function, Digit>, a: Digit, b: Digit) -> Digit {
    let odd = a ^ b;
    let carry = (a & b) | (*digit & odd);
    *digit ^= odd;
    return carry;
}

fn increment(n: Nibble, one: Digit) -> Added {
    let two = n.ones & one;
    let four = n.twos & two;
    let eight = n.fours & four;
    let sum = Nibble(n.ones ^ one, n.twos ^ two, n.fours ^ four, n.eights ^ eight);
    return Added(sum, n.eights & eight);
}

// Adds the four rows that `entries[at]` names, and returns the carry into the fours.
fn add_four(ones: ptr<function, Digit>, twos: ptr<function, Digit>, at: u32, digit: u32) -> Digit {
    let rows = entries[at] + digit;
    let first = full_add(ones, panel[rows.x], panel[rows.y]);
    return full_add(twos, first, full_add(ones, panel[rows.z], panel[rows.w]));
}

fn add_sixteen(n: Nibble, at: u32, digit: u32) -> Added {
    var ones = n.ones;
    var twos = n.twos;
    var fours = n.fours;
    var eights = n.eights;
    let a = add_four(&ones, &twos, at, digit);
    let first = full_add(&fours, a, add_four(&ones, &twos, at + 1u, digit));
    let b = add_four(&ones, &twos, at + 2u, digit);
    let second = full_add(&fours, b, add_four(&ones, &twos, at + 3u, digit));
    let carry = full_add(&eights, first, second);
    return Added(Nibble(ones, twos, fours, eights), carry);
}

// Transposes 2×2 matrices of fields that are `size` bits wide.
fn transpose2(a: Digit, b: Digit, size: u32) -> array<Digit, 2> {
    let even = Digit(0xffffffffu / ((1u << size) + 1u));
    return array((a & even) | ((b << Digit(size)) & ~even), ((a >> Digit(size)) & even) | (b & ~even));
}

// Transposes 4×4 matrices of fields that are `size` bits wide.
fn transpose4(a: Digit, b: Digit, c: Digit, d: Digit, size: u32) -> array<Digit, 4> {
    let low = transpose2(a, b, size);
    let high = transpose2(c, d, size);
    let even = transpose2(low[0], high[0], 2u * size);
    let odd = transpose2(low[1], high[1], 2u * size);
    return array(even[0], odd[0], even[1], odd[1]);
}

// Each four bits become one count's nibble.
fn numbers(n: Nibble) -> array<Digit, 4> {
    return transpose4(n.ones, n.twos, n.fours, n.eights, 1u);
}

// Joins nibbles, the least significant first, into every fourth row of counts from `first` on.
fn store(place: u32, first: u32, a: Digit, b: Digit, c: Digit) {
    let rows = transpose4(a, b, c, Digit(), 4u);
    let stride = panel_stride() / 4u;
    counts[place + first * stride] = rows[0];
    counts[place + (first + 4u) * stride] = rows[1];
    counts[place + (first + 8u) * stride] = rows[2];
    counts[place + (first + 12u) * stride] = rows[3];
}

fn count(segment: u32, list: u32, row: u32, digit: u32) {
    let which = (shape.first_row + row) * list_count() + list;
    let start = (starts[which] + segment * SEGMENT) / 4u;
    let end = min(start + SEGMENT / 4u, starts[which + 1u] / 4u);
    if segment > 0u && start >= end {
        return;
    }
    var a: Nibble;
    var b: Nibble;
    var c: Nibble;
    for (var run = start; run < end; run += 64u) {
        // In 256 rows the low byte of a count overflows at most once.
        var overflow = Digit();
        for (var at = run; at < min(run + 64u, end); at += 4u) {
            let first = add_sixteen(a, at, digit);
            let second = increment(b, first.carry);
            a = first.sum;
            b = second.sum;
            overflow |= second.carry;
        }
        c = increment(c, overflow).sum;
    }
    let place = counts_place(segment, list, row) / 4u + digit;
    let low = numbers(a);
    let middle = numbers(b);
    let high = numbers(c);
    store(place, 0u, low[0], middle[0], high[0]);
    store(place, 1u, low[1], middle[1], high[1]);
    store(place, 2u, low[2], middle[2], high[2]);
    store(place, 3u, low[3], middle[3], high[3]);
}

// Rows vary fastest from one workgroup to the next, so that those in flight read few columns.
// Slots vary slowest, so that the dispatch ends on short lists and leaves few cores waiting.
@compute @workgroup_size(WIDTH, HEIGHT)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) within: vec3u,
    @builtin(local_invocation_index) local: u32,
) {
    let row = HEIGHT * group.x + within.y;
    let digit = WIDTH * group.y + within.x;
    let column = 32u * ((4u * digit) & (shape.column_words - 1u));
    let is_paired = column < shape.columns && column + 128u > first_partner(row);
    if row < shape.rows && 4u * digit < panel_stride() && is_paired {
        let stratum = group.z % shape.strata;
        let rest = group.z / shape.strata;
        count(rest % shape.segments, stratum * shape.slots + rest / shape.segments, row, digit);
    }
    finish(local);
}
