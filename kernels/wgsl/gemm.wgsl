// A tile of d to a workgroup, as in tiles.wgsl.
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
