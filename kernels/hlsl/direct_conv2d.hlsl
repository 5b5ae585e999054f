// Groups of few filters, as in a depthwise layer, would leave a tile nearly empty. Here a thread
// makes four neighbouring outputs of one pixel, straight from memory.
#define RUNS ((K + 3) / 4)

KERNEL {
  uint run = THIS_BLOCK * BLOCK + thread;
  uint pixel = run / RUNS;
  if (pixel >= PIXELS) return;
  uint first = run % RUNS * 4;
  uint4 own = min(first + uint4(0, 1, 2, 3), K - 1);
  uint4 group = own / FILTERS;

  Quad sum = splat(0);
  [loop] for (uint depth = 0; depth < DEPTH; depth++) {
    uint4 at = own * DEPTH + depth;
    Quad filters = Quad(f_at(at.x), f_at(at.y), f_at(at.z), f_at(at.w));
    if (GROUPS == C && K == C) {  // Depthwise: the four inputs are neighbours too.
      uint2 source = source_of(pixel, first, depth);
      sum += filters * x_get(source.x, source.y * rest(K, first));
    } else {
      sum += filters * Quad(input_at(pixel, group.x, depth), input_at(pixel, group.y, depth),
                            input_at(pixel, group.z, depth), input_at(pixel, group.w, depth));
    }
  }
  y_put(pixel * K + first, rest(K, first), sum);
}
