// One workgroup writes one list: the panel rows of a SNP's samples of one stratum and slot.
// Lists ascend, so those that are counted side by side want the same rows at about the same time.

@group(0) @binding(2) var<storage, read> rows: array<Codes>;
// Each row's low plane and then its high plane.
@group(0) @binding(3) var<storage, read> calls: array<u32>;
// A mask for each stratum.
@group(0) @binding(4) var<storage, read> masks: array<u32>;
// Where each list starts in `entries`, and where the last one ends.
@group(0) @binding(5) var<storage, read> starts: array<u32>;
// Where each row starts in a panel, in vectors.
@group(0) @binding(6) var<storage, read_write> entries: array<u32>;

const INVOCATIONS = 64u;

// How many entries each invocation has to write.
var<workgroup> shares: array<u32, INVOCATIONS>;

fn members(row: u32, list: u32, word: u32) -> u32 {
    let low = 2u * row * shape.sample_words + word;
    let code = rows[row][1u + list % shape.slots];
    let in_stratum = masks[list / shape.slots * shape.sample_words + word];
    return having(calls[low], calls[low + shape.sample_words], code) & in_stratum;
}

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    // SwiftShader zeroes `shares` again as each subgroup starts.
    workgroupBarrier();
    let row = shape.first_row + group.x;
    let list = group.y;
    let which = row * list_count() + list;
    let words = (shape.sample_words + INVOCATIONS - 1u) / INVOCATIONS;
    let end = min((local + 1u) * words, shape.sample_words);
    var share = 0u;
    for (var word = local * words; word < end; word++) {
        share += countOneBits(members(row, list, word));
    }
    shares[local] = share;
    workgroupBarrier();
    var place = starts[which];
    for (var earlier = 0u; earlier < local; earlier++) {
        place += shares[earlier];
    }
    for (var word = local * words; word < end; word++) {
        for (var left = members(row, list, word); left != 0u; left &= left - 1u) {
            entries[place] = (1u + 32u * word + firstTrailingBit(left)) * (panel_stride() / 4u);
            place++;
        }
    }
    if local == INVOCATIONS - 1u {
        for (; place < starts[which + 1u]; place++) {
            entries[place] = 0u;
        }
    }
    finish(local);
}
