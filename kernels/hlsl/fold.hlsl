// The sum or the maximum of a group's vectors, by a tree in its memory. BLOCK is a power of two.
groupshared Real folded[BLOCK];

Real fold(Real x, Real y, bool by_max) { return by_max ? larger(x, y) : x + y; }

// Only the first thread gets the result.
Real fold_to_first(Quad run, uint thread, bool by_max) {
  Real own = fold(fold(run.x, run.z, by_max), fold(run.y, run.w, by_max), by_max);
  [loop] for (uint reach = BLOCK / 2; reach > 0; reach /= 2) {
    if (thread >= reach && thread < 2 * reach) folded[thread] = own;
    GroupMemoryBarrierWithGroupSync();
    if (thread < reach) own = fold(own, folded[thread + reach], by_max);
  }
  return own;
}

Real fold_to_all(Quad run, uint thread, bool by_max) {
  Real own = fold_to_first(run, thread, by_max);
  if (thread == 0) folded[0] = own;
  GroupMemoryBarrierWithGroupSync();
  return folded[0];
}
