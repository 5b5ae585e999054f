// The sum or the maximum of a group's vectors. A few threads rake the group's memory, and the first
// folds what they found, so there are two barriers. BLOCK is a power of two.
#define RAKES (BLOCK < 16 ? BLOCK : 16)

groupshared Real folded[BLOCK];
groupshared Real result;

Real fold(Real x, Real y, bool by_max) { return by_max ? larger(x, y) : x + y; }

// Only the first thread gets the result.
Real fold_to_first(Quad run, uint thread, bool by_max) {
  Real own = fold(fold(run.x, run.z, by_max), fold(run.y, run.w, by_max), by_max);
  folded[thread] = own;
  GroupMemoryBarrierWithGroupSync();
  if (thread < RAKES) {
    [loop] for (uint i = thread + RAKES; i < BLOCK; i += RAKES) own = fold(own, folded[i], by_max);
    folded[thread] = own;
  }
  GroupMemoryBarrierWithGroupSync();
  if (thread == 0) {
    [loop] for (uint j = 1; j < RAKES; j++) own = fold(own, folded[j], by_max);
  }
  return own;
}

Real fold_to_all(Quad run, uint thread, bool by_max) {
  Real own = fold_to_first(run, thread, by_max);
  if (thread == 0) result = own;
  GroupMemoryBarrierWithGroupSync();
  return result;
}
