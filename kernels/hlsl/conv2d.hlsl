// Each group of filters is a matrix product, tiled as in tiles.hlsl: output pixels by filters, as
// deep as one filter. The rows of its first operand are gathered from x as they are loaded.
Quad input_run(uint pixel, uint group, uint depth) {
  if (CHANNELS % 4 == 0) {
    uint2 source = source_of(pixel, group, depth);
    return x_get(source.x, 4 * source.y);
  }
  return Quad(input_at(pixel, group, depth), input_at(pixel, group, depth + 1),
              input_at(pixel, group, depth + 2), input_at(pixel, group, depth + 3));
}

KERNEL {
  if (THIS_BLOCK >= BLOCKS) return;
  Tile tile = tile_of(THIS_BLOCK, PIXELS, FILTERS);

  Sums sums = (Sums)0;
  [loop] for (uint slice = 0; slice < DEPTH; slice += SLICE) {
    EACH_SPAN(i, {
      Share share = share_of(thread, i, true);
      uint own = tile.column + share.side;
      uint depth = slice + share.depth;
      a_slice[share.slot] = input_run(tile.row + share.side, tile.product, depth);
      b_slice[share.slot] = f_get((tile.product * FILTERS + own) * DEPTH + depth,
                                  own < FILTERS && depth < DEPTH ? rest(DEPTH, depth) : 0);
    })
    add_slices(sums, thread, true, true);
  }

  [loop] for (uint run = 0; run < RUNS_EACH; run++) {
    uint2 place = uint2(tile.row, tile.column) + place_of(thread, run);
    if (place.x < PIXELS && place.y < FILTERS) {
      y_put(place.x * K + tile.product * FILTERS + place.y, rest(FILTERS, place.y),
            run_of(sums, run));
    }
  }
}
