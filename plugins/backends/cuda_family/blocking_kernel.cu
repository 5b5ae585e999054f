// One thread that blocks a stream until the host has counted `released` up to `ticket`, or the time
// is up. Both flags lie in pinned host memory.
typedef unsigned long long u64;

__device__ u64 time_ns(u64 polls) {
#ifdef __CUDA_ARCH__
  u64 now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
#else
  // No clock has one name and one rate on every AMD chip. A poll crosses the bus, in about 1 us.
  return polls * 1000;
#endif
}

extern "C" __global__ void assay_block_stream(const volatile u64* released, volatile u64* timed_out,
                                              u64 ticket, u64 limit_ns) {
  const u64 start_ns = time_ns(0);
  for (u64 polls = 0; *released < ticket; ++polls) {
    if (*timed_out != 0 || time_ns(polls) - start_ns > limit_ns) {
      *timed_out = 1;
      __threadfence_system();
      return;
    }
  }
}
