// How the kernels that give a block to each row walk it: in packs of LANES elements of TYPE, where
// LANES divides the row. Thread t takes packs t, t + THREADS, and so on.

typedef STORED(TYPE) Element;
typedef PACK_OF(Element, LANES) Pack;

#define EACH_PACK(index, packs) for (u32 index = THREAD; index < (packs); index += THREADS)

// The sum or the largest of all threads' lanes, for every thread. `room` has THREADS elements.
FUNCTION real join_block(IN_SHARED real* room, const real* lanes, bool largest) {
  real own = largest ? MINUS_INFINITY : 0;
  EACH(l, LANES) own = largest ? larger(own, lanes[l]) : own + lanes[l];
  room[THREAD] = own;
  for (u32 reach = THREADS / 2; reach > 0; reach /= 2) {
    BARRIER();
    if (THREAD < reach) {
      own = largest ? larger(own, room[THREAD + reach]) : own + room[THREAD + reach];
      room[THREAD] = own;
    }
  }
  BARRIER();
  return room[0];
}
