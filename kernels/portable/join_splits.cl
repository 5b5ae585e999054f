// A block for each row of o, which it makes of the parts that paged_attention.cl left. A split
// that had no keys has minus infinity for its largest score, and so no weight.

KERNEL(THREADS)
join_splits(GLOBAL const real* RESTRICT parts, GLOBAL Element* RESTRICT o, u32 splits) {
  GLOBAL const real* own = parts + (u64)BLOCK * splits * (HEAD_DIM + 2);
  real largest = MINUS_INFINITY;
  for (u32 split = 0; split < splits; ++split)
    largest = larger(largest, own[split * (HEAD_DIM + 2) + HEAD_DIM]);
  for (u32 column = THREAD; column < HEAD_DIM; column += THREADS) {
    real sum = 0;
    real total = 0;
    for (u32 split = 0; split < splits; ++split) {
      GLOBAL const real* part = own + split * (HEAD_DIM + 2);
      const real weight = MATH(exp)(part[HEAD_DIM] - largest);
      sum += weight * part[column];
      total += weight * part[HEAD_DIM + 1];
    }
    o[(u64)BLOCK * HEAD_DIM + column] = NARROW(TYPE, sum / total);
  }
}
