// A block for each row. It reads the row twice, the second time from the cache.

KERNEL(THREADS)
rmsnorm(GLOBAL const Pack* RESTRICT x, GLOBAL const Pack* RESTRICT weight, GLOBAL Pack* RESTRICT y,
        u32 packs, real epsilon) {
  SHARED real room[THREADS];
  const u64 row = (u64)BLOCK * packs;
  real squares[LANES];
  EACH(l, LANES) squares[l] = 0;
  EACH_PACK(i, packs) {
    const Pack from = x[row + i];
    EACH(l, LANES) squares[l] += WIDEN(TYPE, from.lane[l]) * WIDEN(TYPE, from.lane[l]);
  }
  const real scale = 1 / MATH(sqrt)(join_block(room, squares, false) / (packs * LANES) + epsilon);
  EACH_PACK(i, packs) {
    const Pack factor = weight[i];
    Pack pack = x[row + i];
    EACH(l, LANES) {
      pack.lane[l] = NARROW(TYPE, WIDEN(TYPE, pack.lane[l]) * scale * WIDEN(TYPE, factor.lane[l]));
    }
    y[row + i] = pack;
  }
}
