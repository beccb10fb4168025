// One invocation transposes 32 columns × 32 samples. The panel's row 0 stays zero, to pad lists.

@group(0) @binding(2) var<storage, read> columns: array<Codes>;
// Each column's low plane and then its high plane.
@group(0) @binding(3) var<storage, read> calls: array<u32>;
@group(0) @binding(4) var<storage, read_write> panel: array<u32>;

fn transpose_block(column_word: u32, sample_word: u32, plane: u32) {
    var bits: array<u32, 32>;
    for (var at = 0u; at < 32u; at++) {
        let column = min(32u * column_word + at, shape.columns - 1u);
        let low = 2u * column * shape.sample_words + sample_word;
        let code = columns[column][1u + plane];
        bits[at] = having(calls[low], calls[low + shape.sample_words], code);
    }
    var mask = 0xffffu;
    for (var size = 16u; size > 0u; size >>= 1u) {
        for (var at = 0u; at < 32u; at = (at + size + 1u) & ~size) {
            let swapped = ((bits[at] >> size) ^ bits[at + size]) & mask;
            bits[at] ^= swapped << size;
            bits[at + size] ^= swapped;
        }
        mask ^= mask << (size >> 1u);
    }
    for (var at = 0u; at < 32u; at++) {
        let row = 1u + 32u * sample_word + at;
        panel[row * panel_stride() + plane * shape.column_words + column_word] = bits[at];
    }
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    if id.x < shape.column_words && id.y < shape.sample_words {
        transpose_block(id.x, id.y, id.z);
    }
    finish(local);
}
