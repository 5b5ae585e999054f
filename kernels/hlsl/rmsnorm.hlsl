// A group for each row of N. It reads the row twice, the second time from the cache.
KERNEL {
  if (THIS_BLOCK >= BLOCKS) return;
  uint row = THIS_BLOCK * N;
  uint i;
  Quad squares = splat(0);
  [loop] for (i = 4 * thread; i < N; i += 4 * BLOCK) {
    Quad run = x_get(row + i, rest(N, i));
    squares += run * run;
  }
  Real scale = inverse_root(fold_to_all(squares, thread, false) / Real(N) + Real(EPSILON));
  [loop] for (i = 4 * thread; i < N; i += 4 * BLOCK) {
    uint count = rest(N, i);
    y_put(row + i, count, x_get(row + i, count) * scale * weight_get(i, count));
  }
}
