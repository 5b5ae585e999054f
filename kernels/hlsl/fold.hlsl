// The sum or the maximum of a group's vectors, for every thread. A few threads rake the group's
// memory, and all then fold what those found, so there are two barriers. BLOCK is a power of two.
#define RAKES (BLOCK < 16 ? BLOCK : 16)

groupshared Real folded[BLOCK];
groupshared Real raked[16];

Real fold(Real x, Real y, bool by_max) { return by_max ? larger(x, y) : x + y; }

Real fold_group(Quad run, uint thread, bool by_max) {
  Real own = fold(fold(run.x, run.z, by_max), fold(run.y, run.w, by_max), by_max);
  folded[thread] = own;
  GroupMemoryBarrierWithGroupSync();
  uint i;
  if (thread < RAKES) {
    [loop] for (i = thread + RAKES; i < BLOCK; i += RAKES) own = fold(own, folded[i], by_max);
    raked[thread] = own;
  }
  GroupMemoryBarrierWithGroupSync();
  Real total = raked[0];
  [loop] for (i = 1; i < RAKES; i++) total = fold(total, raked[i], by_max);
  return total;
}
