// How the convolutions find their input: for each output pixel, a row as deep as one filter.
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
