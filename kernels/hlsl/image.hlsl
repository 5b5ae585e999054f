// How the convolutions find their input: for each output pixel, a row as deep as one filter.
#define PIXELS (BATCH * P * Q)
#define CHANNELS (C / GROUPS)
#define FILTERS (K / GROUPS)
#define DEPTH (R * S * CHANNELS)

// Where in x a pixel finds what its filter has at `depth`, and 1 if that is inside the image.
uint2 source_of(uint pixel, uint group, uint depth) {
  uint tap = depth / CHANNELS;
  // Above or left of the image these wrap round, and so are too large.
  uint row = pixel / Q % P * STRIDE + tap / S * DILATION - PAD;
  uint column = pixel % Q * STRIDE + tap % S * DILATION - PAD;
  uint first = ((pixel / (P * Q) * H + row) * W + column) * C + group * CHANNELS;
  bool inside = pixel < PIXELS && depth < DEPTH && row < H && column < W;
  return uint2(first + depth % CHANNELS, inside ? 1 : 0);
}

Real input_at(uint pixel, uint group, uint depth) {
  uint2 source = source_of(pixel, group, depth);
  Real value = x_at(source.x * source.y);
  return source.y == 1 ? value : Real(0);
}
