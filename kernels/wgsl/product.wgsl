// Where the runs of gemm's a and b lie, and d = ACTIVATION(ALPHA * factor * a b + BETA * c + bias).
const op_none = 0;
const op_relu = 1;
const op_gelu = 2;
const along_none = 0;
const along_m = 1;
const along_n = 2;

// Where the run at (side, depth) of a matrix starts, and how many elements its line has from there.
fn run_in(product: u32, side: u32, sides: u32, depth: u32, ld: u32, deep: bool) -> vec2u {
  if deep {
    return vec2u((product * sides + side) * ld + depth, select(0, left(K, depth), side < sides));
  }
  return vec2u((product * K + depth) * ld + side, select(0, left(sides, side), depth < K));
}

fn finish(product: u32, row: u32, column: u32, sum: Quad) {
  let count = select(0, left(N, column), row < M);
  if count == 0 { return; }
  var value = sum * Real(ALPHA);
  if FACTOR == along_m { value *= factor_at(row); }
  if FACTOR == along_n { value *= factor_get(column, count); }
  value += Real(BETA) * c_get((product * M + row) * LDC + column, count) + bias_get(column, count);
  if ACTIVATION == op_relu { value = max(value, Quad()); }
  if ACTIVATION == op_gelu { value = gelu(value); }
  d_put((product * M + row) * LDD + column, count, value);
}
