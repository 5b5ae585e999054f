// One thread follows `next`, so each load waits for the one before. It goes on from where the last
// launch stopped, or a repeat would find its path in the cache.
KERNEL(1) chase(GLOBAL const u32* next, GLOBAL u32* ends, u64 words, u64 loads) {
  u32 at = ends[1] % words;
  ends[0] = at;
  for (u64 load = 0; load < loads; ++load) at = next[at];
  ends[1] = at;
}
