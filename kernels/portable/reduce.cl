// out[block] = the sum, dot product or maximum (OP) of every BLOCKS-th chunk. A second launch of
// one block reduces those. There are no atomics, so the answer is the same each time. Each lane
// has a total of its own; lanes are joined in registers, and threads in a tree in shared memory.

#define IDENTITY_sum 0
#define IDENTITY_dot 0
#define IDENTITY_max MINUS_INFINITY
FUNCTION real join_sum(real left, real right) { return left + right; }
FUNCTION real join_dot(real left, real right) { return left + right; }
FUNCTION real join_max(real left, real right) { return larger(left, right); }
FUNCTION real take_sum(real total, real a, real b) { return total + a; }
FUNCTION real take_dot(real total, real a, real b) { return total + a * b; }
FUNCTION real take_max(real total, real a, real b) { return larger(total, a); }

FUNCTION real take(real total, Element a, Element b) {
  return JOIN(take_, OP)(total, WIDEN(TYPE, a), WIDEN(TYPE, b));
}

KERNEL(THREADS)
reduce(GLOBAL const Element* RESTRICT a, GLOBAL const Element* RESTRICT b,
       GLOBAL STORED(OUT_TYPE) * RESTRICT out, u64 n) {
  real lanes[LANES];
  EACH(l, LANES) lanes[l] = JOIN(IDENTITY_, OP);
  u64 first = BLOCK * CHUNK;
  for (; first + CHUNK <= n; first += BLOCKS * CHUNK) {
    EACH_PACK(i) {
      const Pack from_a = ((GLOBAL const Pack*)(a + first))[i];
      const Pack from_b = ((GLOBAL const Pack*)(b + first))[i];
      EACH(l, LANES) lanes[l] = take(lanes[l], from_a.lane[l], from_b.lane[l]);
    }
  }
  // Only the block that comes to the last, partial chunk has anything left.
  real total = JOIN(IDENTITY_, OP);
  for (u64 i = first + THREAD; i < n; i += THREADS) total = take(total, a[i], b[i]);
  EACH(l, LANES) total = JOIN(join_, OP)(total, lanes[l]);

  SHARED real totals[THREADS];
  totals[THREAD] = total;
  for (u32 reach = THREADS / 2; reach > 0; reach /= 2) {
    BARRIER();
    if (THREAD < reach) totals[THREAD] = JOIN(join_, OP)(totals[THREAD], totals[THREAD + reach]);
  }
  if (THREAD == 0) out[BLOCK] = NARROW(OUT_TYPE, totals[0]);
}
