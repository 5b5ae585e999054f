// d = ACTIVATION(ALPHA * factor * a b + BETA * c + bias), a tile to a workgroup as in tiles.wgsl.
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

@compute @workgroup_size(BLOCK)
fn main(place: Place) {
  if block_of(place) >= BLOCKS { return; }
  let tile = tile_of(block_of(place), M, N);
  let of_a = share_of(place.thread, !TRANS_A);
  let of_b = share_of(place.thread, TRANS_B);

  var sum = Patch();
  for (var depth = 0u; depth < K; depth += SLICE) {
    let in_a = run_in(tile.product, tile.row + of_a.side, M, depth + of_a.depth, LDA, !TRANS_A);
    let in_b = run_in(tile.product, tile.column + of_b.side, N, depth + of_b.depth, LDB, TRANS_B);
    a_slice[of_a.slot] = a_get(in_a.x, in_a.y);
    b_slice[of_b.slot] = b_get(in_b.x, in_b.y);
    sum = add_slices(sum, place.thread, !TRANS_A, TRANS_B);
  }

  let corner = vec2u(tile.row, tile.column) + corner_of(place.thread);
  for (var i = 0u; i < 4; i++) {
    finish(tile.product, corner.x + i, corner.y, sum[i]);
  }
}
