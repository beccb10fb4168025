// Upper bounds on each test's statistic. The engine's cpu/bounds.rs mirrors them, and says
// why each holds.

// A vector for each of the row's slots.
alias Cells = mat3x3f;

struct Pair {
    sizes: Cells,
    sums: Cells,
    size: f32,
    sum: f32,
    // The copies of an allele in each of the row's slots and the column's, less those in slot 0.
    row_copies: vec3f,
    column_copies: vec3f,
    // A lower bound on the trait's sum of squares in the pair's samples.
    squares: f32,
}

const ONES = vec3f(1.0);
const ALL_ONES = Cells(ONES, ONES, ONES);
const DEGENERATE = 1e-3;

fn times(a: Cells, b: Cells) -> Cells {
    return Cells(a[0] * b[0], a[1] * b[1], a[2] * b[2]);
}

fn over(a: Cells, b: Cells) -> Cells {
    return Cells(a[0] / b[0], a[1] / b[1], a[2] / b[2]);
}

fn at_least(a: Cells, least: f32) -> Cells {
    return Cells(max(a[0], vec3(least)), max(a[1], vec3(least)), max(a[2], vec3(least)));
}

fn row_totals(a: Cells) -> vec3f {
    return ONES * a;
}

fn column_totals(a: Cells) -> vec3f {
    return a * ONES;
}

fn total(a: Cells) -> f32 {
    return dot(column_totals(a), ONES);
}

fn by_row(values: vec3f) -> Cells {
    return Cells(values.xxx, values.yyy, values.zzz);
}

fn by_column(values: vec3f) -> Cells {
    return Cells(values, values, values);
}

fn present(sizes: vec3f) -> f32 {
    return dot(min(sizes, ONES), ONES);
}

fn occupied(pair: Pair) -> f32 {
    return present(pair.sizes[0]) + present(pair.sizes[1]) + present(pair.sizes[2]);
}

fn inner(pair: Pair, a: Cells, b: Cells) -> f32 {
    return total(times(pair.sizes, times(a, b)));
}

fn centred(pair: Pair, values: Cells) -> Cells {
    return values - ALL_ONES * (total(times(pair.sizes, values)) / max(pair.size, 1.0));
}

fn orthogonal(pair: Pair, values: Cells, to: Cells) -> Cells {
    return values - to * (inner(pair, to, values) / max(inner(pair, to, to), DEGENERATE));
}

fn pearson(pair: Pair, line: vec2f) -> bool {
    let excess = pair.sums * pair.size - pair.sizes * pair.sum;
    let scaled = total(over(times(excess, excess), at_least(pair.sizes, 1.0)));
    return !(scaled < (line.x + line.y * occupied(pair)) * pair.sum * (pair.size - pair.sum));
}

fn null_deviance(pair: Pair, least: f32) -> bool {
    let others = pair.size - pair.sum;
    let shrinkage = 0.5 / max(min(pair.sum, others), 0.5);
    let excess = pair.sums * pair.size - pair.sizes * pair.sum;
    let shrunk = pair.sizes - Cells(abs(excess[0]), abs(excess[1]), abs(excess[2])) * shrinkage;
    let half = at_least(pair.sizes, 1.0) * 0.5;
    let divisor = Cells(max(shrunk[0], half[0]), max(shrunk[1], half[1]), max(shrunk[2], half[2]));
    return !(total(over(times(excess, excess), divisor)) < pair.sum * others * least);
}

// The screen's line at the interaction's degrees of freedom.
fn least_deviance(pair: Pair, line: vec2f) -> f32 {
    let df = (present(row_totals(pair.sizes)) - 1.0) * (present(column_totals(pair.sizes)) - 1.0);
    return line.x + line.y * df;
}

// The terms of the factor that makes `odds` fit better: its numerator's and its denominator's.
struct Correction {
    above: Cells,
    below: Cells,
}

fn correction(pair: Pair, odds: Cells) -> Correction {
    let weights = over(ALL_ONES, odds + ALL_ONES);
    return Correction(times(pair.sums, weights), times(pair.sizes - pair.sums, times(odds, weights)));
}

fn deviance(pair: Pair, odds: Cells) -> f32 {
    let size = at_least(pair.sizes, 1.0) * 2.0;
    let excess = pair.sums + times(pair.sums - pair.sizes, odds);
    let counted = times(size, odds) - at_least(excess * -1.0, 0.0);
    let other = size - at_least(excess, 0.0);
    let divisor = times(odds + ALL_ONES, times(counted, other));
    return 2.0 * total(over(times(times(excess, excess), counted + other), divisor));
}

fn genotypic_deviance(pair: Pair, line: vec2f) -> bool {
    let least = least_deviance(pair, line);
    if !null_deviance(pair, least) {
        return false;
    }
    var odds = ALL_ONES;
    for (var attempt = 0; attempt < 3; attempt++) {
        let rows = correction(pair, odds);
        odds = times(odds, by_row((row_totals(rows.above) + 0.05) / (row_totals(rows.below) + 0.05)));
        let columns = correction(pair, odds);
        let factors = (column_totals(columns.above) + 0.05) / (column_totals(columns.below) + 0.05);
        odds = times(odds, by_column(factors));
        if deviance(pair, odds) < least {
            return false;
        }
    }
    return true;
}

// Roughly e to the slope, raised exactly to each slot's copies.
fn powers(slope: f32, copies: vec3f) -> vec3f {
    let ratio = (2.0 + clamp(slope, -1.5, 1.5)) / (2.0 - clamp(slope, -1.5, 1.5));
    return select(vec3(1.0, ratio, ratio * ratio), vec3(1.0, 1.0 / ratio, ratio), copies.y < 0.0);
}

fn allelic_deviance(pair: Pair, line: vec2f) -> bool {
    if !null_deviance(pair, line.x) {
        return false;
    }
    let x = centred(pair, by_row(pair.row_copies));
    let y = centred(pair, by_column(pair.column_copies));
    let xx = inner(pair, x, x);
    let xy = inner(pair, x, y);
    let yy = inner(pair, y, y);
    let x_sum = total(times(x, pair.sums));
    let y_sum = total(times(y, pair.sums));
    let others = pair.size - pair.sum;
    let scale = pair.size * pair.size / max((xx * yy - xy * xy) * pair.sum * others, 1e-3);
    let rows = powers((x_sum * yy - y_sum * xy) * scale, pair.row_copies);
    let columns = powers((y_sum * xx - x_sum * xy) * scale, pair.column_copies);
    let odds = times(by_row(rows), by_column(columns)) * ((pair.sum + 0.5) / (others + 0.5));
    let whole = correction(pair, odds);
    let factor = (total(whole.above) + 0.05) / (total(whole.below) + 0.05);
    return !(deviance(pair, odds * factor) < line.x);
}

fn squares_left(pair: Pair, fitted: Cells) -> f32 {
    let left = pair.sums - times(pair.sizes, fitted);
    return total(over(times(left, left), at_least(pair.sizes, 1.0)));
}

fn f_ratio(pair: Pair, tested: f32, df: f32, line: vec2f) -> bool {
    let between = sqrt(1.01 * squares_left(pair, Cells()));
    let slack = shape.slack + 5e-6 * between * sqrt(pair.size);
    let most_tested = sqrt(tested) + slack;
    let within = max(pair.squares - (between + slack) * (between + slack), 0.0);
    return !(most_tested * most_tested < (line.x + line.y * df) * within);
}

fn between_cells(pair: Pair, line: vec2f) -> bool {
    let fitted = ALL_ONES * (pair.sum / max(pair.size, 1.0));
    return f_ratio(pair, squares_left(pair, fitted), occupied(pair) - 1.0, line);
}

fn beyond_main_effects(pair: Pair, line: vec2f) -> bool {
    let rows = row_totals(pair.sizes);
    let columns = column_totals(pair.sizes);
    var fitted = Cells();
    for (var sweep = 0; sweep < 2; sweep++) {
        fitted += by_row(row_totals(pair.sums - times(pair.sizes, fitted)) / max(rows, ONES));
        fitted += by_column(column_totals(pair.sums - times(pair.sizes, fitted)) / max(columns, ONES));
    }
    let fewest_df = max(occupied(pair) - present(rows) - present(columns) + 1.0, 1.0);
    return f_ratio(pair, squares_left(pair, fitted), fewest_df, line);
}

fn product(pair: Pair, line: vec2f) -> bool {
    let x = centred(pair, by_row(pair.row_copies));
    let y = orthogonal(pair, centred(pair, by_column(pair.column_copies)), x);
    let both = centred(pair, times(by_row(pair.row_copies), by_column(pair.column_copies)));
    let own = orthogonal(pair, orthogonal(pair, both, x), y);
    let along = total(times(own, pair.sums));
    return f_ratio(pair, along * along / max(inner(pair, own, own), DEGENERATE), 1.0, line);
}

// Bounds are numbered as the engine's `Bound` is.
fn passes(pair: Pair, bound: u32, line: vec2f) -> bool {
    var passed = true;
    switch bound {
        case 0u: { passed = pearson(pair, line); }
        case 1u: { passed = genotypic_deviance(pair, line); }
        case 2u: { passed = allelic_deviance(pair, line); }
        case 3u: { passed = between_cells(pair, line); }
        case 4u: { passed = beyond_main_effects(pair, line); }
        case 5u: { passed = product(pair, line); }
        default: {}
    }
    return passed;
}

