// A group folds BLOCK x QUADS vectors of a (times b, for a dot product) into one element of c:
// first each thread its own, a block apart so that loads coalesce, then all of them together. The
// host repeats it on c until one is left, so the order of the sum never varies.
#define op_sum 0
#define op_dot 1
#define op_max 2

KERNEL {
  uint block = THIS_BLOCK;
  if (block >= BLOCKS) return;

  // It starts as what changes no result: for a maximum, any of the elements.
  Quad own = splat(OP == op_max ? a_at(0) : Real(0));
  uint end = min(4 * (block + 1) * QUADS * BLOCK, N);
  [loop] for (uint i = 4 * (block * QUADS * BLOCK + thread); i < end; i += 4 * BLOCK) {
    Quad run = a_get(i, 4);
    if (OP == op_dot) run *= b_get(i, 4);
    if (OP == op_max) {
      own = first_of(rest(N, i), larger(own, run), own);
    } else {
      own += first_of(rest(N, i), run, splat(0));
    }
  }
  Real total = fold_to_first(own, thread, OP == op_max);
  if (thread == 0) c_put(block, 1, splat(total));
}
