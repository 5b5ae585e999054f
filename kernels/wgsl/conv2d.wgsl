// Each group is a matrix product, tiled as in tiles.wgsl: output pixels by filters, as deep as one
// filter. The rows of its first operand are gathered from x as they are loaded.
fn input_run(pixel: u32, group: u32, depth: u32) -> Quad {
  if CHANNELS % 4 == 0 {
    let source = source_of(pixel, group, depth);
    return x_get(source.x, 4 * source.y);
  }
  return Quad(input_at(pixel, group, depth), input_at(pixel, group, depth + 1),
              input_at(pixel, group, depth + 2), input_at(pixel, group, depth + 3));
}

@compute @workgroup_size(BLOCK)
fn main(place: Place) {
  if block_of(place) >= BLOCKS { return; }
  let tile = tile_of(block_of(place), PIXELS, FILTERS);
  let share = share_of(place.thread, true);
  let own = tile.column + share.side;

  var sum = Patch();
  for (var slice = 0u; slice < DEPTH; slice += SLICE) {
    let depth = slice + share.depth;
    a_slice[share.slot] = input_run(tile.row + share.side, tile.product, depth);
    b_slice[share.slot] = f_get((tile.product * FILTERS + own) * DEPTH + depth,
                                select(0, left(DEPTH, depth), own < FILTERS));
    sum = add_slices(sum, place.thread, true, true);
  }

  let corner = vec2u(tile.row, tile.column) + corner_of(place.thread);
  for (var i = 0u; i < 4; i++) {
    y_put((corner.x + i) * K + tile.product * FILTERS + corner.y,
          select(0, left(FILTERS, corner.y), corner.x + i < PIXELS), sum[i]);
  }
}
