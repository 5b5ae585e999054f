// A tile of d to a group, as in tiles.hlsl.
KERNEL {
  if (THIS_BLOCK >= BLOCKS) return;
  Tile tile = tile_of(THIS_BLOCK, M, N);

  Sums sums = (Sums)0;
  [loop] for (uint depth = 0; depth < K; depth += SLICE) {
    EACH_SPAN(i, {
      Share of_a = share_of(thread, i, !TRANS_A);
      Share of_b = share_of(thread, i, TRANS_B);
      uint2 in_a = run_in(tile.product, tile.row + of_a.side, M, depth + of_a.depth, LDA, !TRANS_A);
      uint2 in_b =
          run_in(tile.product, tile.column + of_b.side, N, depth + of_b.depth, LDB, TRANS_B);
      a_slice[of_a.slot] = a_get(in_a.x, in_a.y);
      b_slice[of_b.slot] = b_get(in_b.x, in_b.y);
    })
    add_slices(sums, thread, !TRANS_A, TRANS_B);
  }

  [loop] for (uint run = 0; run < RUNS_EACH; run++) {
    uint2 place = uint2(tile.row, tile.column) + place_of(thread, run);
    finish(tile.product, place.x, place.y, run_of(sums, run));
  }
}
