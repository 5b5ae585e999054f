// STEPS multiply-adds on each element. A thread keeps VECTORS vectors, whose chains hide the
// latency of one another, and a turn of its loop is 16 steps of each, which hides the loop.
#if IN_F16
#define Chains half4  // With -enable-16bit-types.
#define mad(x, y, z) (x * y + z)  // glslang has none for that type.
#else
#define Chains Quad
#endif

#define EACH(i, count) [unroll] for (uint i = 0; i < (count); i++)

KERNEL {
  uint first = 4 * (THIS_BLOCK * VECTORS * BLOCK + thread);
  if (first >= N) return;
  Chains times = Chains(splat(coefficients_at(0)));
  Chains plus = Chains(splat(coefficients_at(1)));
  Chains chains[VECTORS];
  EACH(loaded, VECTORS) {
    uint i = first + 4 * loaded * BLOCK;
    chains[loaded] = Chains(x_get(i, left(N, i)));
  }

  uint turn;
  [loop] for (turn = 0; turn < STEPS / 16; turn++) {
    EACH(each, 16) EACH(v, VECTORS) chains[v] = mad(chains[v], times, plus);
  }
  [loop] for (turn = 0; turn < STEPS % 16; turn++) {
    EACH(v, VECTORS) chains[v] = mad(chains[v], times, plus);
  }

  EACH(stored, VECTORS) {
    uint i = first + 4 * stored * BLOCK;
    y_put(i, left(N, i), Quad(chains[stored]));
  }
}
