// A block for each row. It reads the row for its largest element, and twice more from the cache:
// for the sum, and for the answer. So a row of any length needs no room.

KERNEL(THREADS)
softmax(GLOBAL const Pack* RESTRICT x, GLOBAL Pack* RESTRICT y, u32 packs) {
  SHARED real room[2][THREADS];
  const u64 row = (u64)BLOCK * packs;
  real lanes[LANES];
  EACH(l, LANES) lanes[l] = MINUS_INFINITY;
  EACH_PACK(i, packs) {
    const Pack from = x[row + i];
    EACH(l, LANES) lanes[l] = larger(lanes[l], WIDEN(TYPE, from.lane[l]));
  }
  const real largest = join_block(room[0], lanes, true);

  EACH(l, LANES) lanes[l] = 0;
  EACH_PACK(i, packs) {
    const Pack from = x[row + i];
    EACH(l, LANES) lanes[l] += MATH(exp)(WIDEN(TYPE, from.lane[l]) - largest);
  }
  const real scale = 1 / join_block(room[1], lanes, false);

  EACH_PACK(i, packs) {
    Pack pack = x[row + i];
    EACH(l, LANES) {
      pack.lane[l] = NARROW(TYPE, MATH(exp)(WIDEN(TYPE, pack.lane[l]) - largest) * scale);
    }
    y[row + i] = pack;
  }
}
