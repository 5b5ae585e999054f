// A block for each token, whose heads share one row of each table. A thread turns LANES pairs at a
// time. They fill two packs: half a head apart, or side by side if the pairs are ADJACENT.

typedef PACK_OF(real, LANES) Angles;

#define HALF_PACKS (HEAD_DIM / 2 / LANES)
#define OF_BOTH(index) both[(index) / LANES].lane[(index) % LANES]

KERNEL(THREADS)
rope(GLOBAL const Pack* RESTRICT x, GLOBAL const int* RESTRICT positions,
     GLOBAL const Angles* RESTRICT cosines, GLOBAL const Angles* RESTRICT sines,
     GLOBAL Pack* RESTRICT y, u32 heads) {
  const u64 angles = (u64)positions[BLOCK] * HALF_PACKS;
  EACH_PACK(i, heads * HALF_PACKS) {
    const u32 within = i % HALF_PACKS;
    const u64 first =
        ((u64)BLOCK * heads + i / HALF_PACKS) * 2 * HALF_PACKS + (ADJACENT ? 2 * within : within);
    const u64 second = first + (ADJACENT ? 1 : HALF_PACKS);
    const Angles c = cosines[angles + within];
    const Angles s = sines[angles + within];
    Pack both[2];
    both[0] = x[first];
    both[1] = x[second];
    EACH(l, LANES) {
      const u32 one = ADJACENT ? 2 * l : l;
      const u32 other = one + (ADJACENT ? 1 : LANES);
      const real a = WIDEN(TYPE, OF_BOTH(one));
      const real b = WIDEN(TYPE, OF_BOTH(other));
      OF_BOTH(one) = NARROW(TYPE, a * c.lane[l] - b * s.lane[l]);
      OF_BOTH(other) = NARROW(TYPE, b * c.lane[l] + a * s.lane[l]);
    }
    y[first] = both[0];
    y[second] = both[1];
  }
}
