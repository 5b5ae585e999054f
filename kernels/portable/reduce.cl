// out[block] = the sum, DOT product or MAXIMUM of every BLOCKS-th chunk. A second launch of
// one block reduces those. There are no atomics, so the answer is the same each time. Each lane
// has a total of its own; lanes are joined in registers, and threads in a tree in shared memory.

#define IDENTITY (MAXIMUM ? MINUS_INFINITY : 0)
FUNCTION real join(real left, real right) { return MAXIMUM ? larger(left, right) : left + right; }

FUNCTION real take(real total, Element a, Element b) {
  return DOT ? total + WIDEN(TYPE, a) * WIDEN(TYPE, b) : join(total, WIDEN(TYPE, a));
}

KERNEL(THREADS)
reduce(GLOBAL const Element* RESTRICT a, GLOBAL const Element* RESTRICT b,
       GLOBAL STORED(OUT_TYPE) * RESTRICT out, u64 n) {
  real lanes[LANES];
  EACH(l, LANES) lanes[l] = IDENTITY;
  u64 first = BLOCK * CHUNK;
  for (; first + CHUNK <= n; first += BLOCKS * CHUNK) {
    EACH_PACK(i) {
      const Pack from_a = ((GLOBAL const Pack*)(a + first))[i];
      const Pack from_b = ((GLOBAL const Pack*)(b + first))[i];
      EACH(l, LANES) lanes[l] = take(lanes[l], from_a.lane[l], from_b.lane[l]);
    }
  }
  // Only the block that comes to the last, partial chunk has anything left.
  real total = IDENTITY;
  for (u64 i = first + THREAD; i < n; i += THREADS) total = take(total, a[i], b[i]);
  EACH(l, LANES) total = join(total, lanes[l]);

  SHARED real totals[THREADS];
  totals[THREAD] = total;
  for (u32 reach = THREADS / 2; reach > 0; reach /= 2) {
    BARRIER();
    if (THREAD < reach) totals[THREAD] = join(totals[THREAD], totals[THREAD + reach]);
  }
  if (THREAD == 0) out[BLOCK] = NARROW(OUT_TYPE, totals[0]);
}
