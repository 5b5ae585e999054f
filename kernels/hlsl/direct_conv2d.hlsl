// Groups of few filters, as in a depthwise layer, would leave a tile nearly empty. Here a thread
// makes four neighbouring outputs of each of two pixels, which share their loads of the filters.
#define RUNS ((K + 3) / 4)

// What the four filters from `first` on multiply at `depth`.
Quad inputs_at(uint pixel, uint first, uint4 group, uint depth) {
  if (GROUPS == C && K == C) {  // Depthwise: these are neighbours too.
    uint2 source = source_of(pixel, first, depth);
    return x_get(source.x, source.y * rest(K, first));
  }
  return Quad(input_at(pixel, group.x, depth), input_at(pixel, group.y, depth),
              input_at(pixel, group.z, depth), input_at(pixel, group.w, depth));
}

KERNEL {
  uint run = THIS_BLOCK * BLOCK + thread;
  uint pixel = run / RUNS * 2;
  if (pixel >= PIXELS) return;
  uint first = run % RUNS * 4;
  uint4 own = min(first + uint4(0, 1, 2, 3), K - 1);

  Quad sum = splat(0);
  Quad next_sum = splat(0);
  [loop] for (uint depth = 0; depth < DEPTH; depth++) {
    uint4 at = own * DEPTH + depth;
    Quad filters = Quad(f_at(at.x), f_at(at.y), f_at(at.z), f_at(at.w));
    sum += filters * inputs_at(pixel, first, own / FILTERS, depth);
    next_sum += filters * inputs_at(pixel + 1, first, own / FILTERS, depth);
  }
  y_put(pixel * K + first, rest(K, first), sum);
  if (pixel + 1 < PIXELS) y_put((pixel + 1) * K + first, rest(K, first), next_sum);
}
