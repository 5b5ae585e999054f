// A group for each row of N. It reads the row for its largest element, and twice more from the
// cache: for the sum, and for the answer. So a row of any length needs no room.
KERNEL {
  if (THIS_BLOCK >= BLOCKS) return;
  uint row = THIS_BLOCK * N;
  uint i;
  Quad tops = splat(x_at(row));
  [loop] for (i = 4 * thread; i < N; i += 4 * BLOCK) {
    tops = first_of(rest(N, i), larger(tops, x_get(row + i, rest(N, i))), tops);
  }
  Real top = fold_to_all(tops, thread, true);

  Quad sums = splat(0);
  [loop] for (i = 4 * thread; i < N; i += 4 * BLOCK) {
    sums += first_of(rest(N, i), exp_of(x_get(row + i, rest(N, i)) - top), splat(0));
  }
  Real scale = 1 / fold_to_all(sums, thread, false);

  [loop] for (i = 4 * thread; i < N; i += 4 * BLOCK) {
    y_put(row + i, rest(N, i), exp_of(x_get(row + i, rest(N, i)) - top) * scale);
  }
}
