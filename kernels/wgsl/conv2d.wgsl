// Each group is a matrix product, tiled as in tiles.wgsl: output pixels by filters, as deep as one
// filter. The rows of its first operand are gathered from x as they are loaded.
const PIXELS = BATCH * P * Q;
const CHANNELS = C / GROUPS;
const FILTERS = K / GROUPS;
const DEPTH = R * S * CHANNELS;

// Where in x a pixel finds what its filter has at `depth`, and 1 if that is inside the image.
fn source_of(pixel: u32, group: u32, depth: u32) -> vec2u {
  let tap = depth / CHANNELS;
  // Above or left of the image these wrap round, and so are too large.
  let row = pixel / Q % P * STRIDE + tap / S * DILATION - PAD;
  let column = pixel % Q * STRIDE + tap % S * DILATION - PAD;
  let first = ((pixel / (P * Q) * H + row) * W + column) * C + group * CHANNELS;
  let inside = pixel < PIXELS && depth < DEPTH && row < H && column < W;
  return vec2u(first + depth % CHANNELS, u32(inside));
}

fn input_at(pixel: u32, group: u32, depth: u32) -> Real {
  let source = source_of(pixel, group, depth);
  if source.y == 0 { return 0; }
  return x_at(source.x);
}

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

// Groups of few filters, as in a depthwise layer, would leave a tile nearly empty. Here an
// invocation makes four neighbouring outputs of one pixel, straight from memory.
@compute @workgroup_size(BLOCK)
fn direct(place: Place) {
  const RUNS = (K + 3) / 4;
  let run = block_of(place) * BLOCK + place.thread;
  let pixel = run / RUNS;
  if pixel >= PIXELS { return; }
  let first = run % RUNS * 4;
  let own = min(first + lanes, vec4u(K - 1));
  let group = own / FILTERS;

  var sum = Quad();
  for (var depth = 0u; depth < DEPTH; depth++) {
    let at = own * DEPTH + depth;
    sum += Quad(f_at(at.x), f_at(at.y), f_at(at.z), f_at(at.w)) *
           Quad(input_at(pixel, group.x, depth), input_at(pixel, group.y, depth),
                input_at(pixel, group.z, depth), input_at(pixel, group.w, depth));
  }
  y_put(pixel * K + first, K - first, sum);
}
