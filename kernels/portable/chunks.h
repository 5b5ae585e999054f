// How the streaming kernels cut a tensor of TYPE. A chunk is THREADS x PACKS packs of LANES
// elements, and thread t takes packs t, t + THREADS, and so on. On a GPU, neighbouring threads then
// read neighbouring 16 bytes. On a CPU a block is one thread, which walks its chunk in order.

#define CHUNK ((u64)THREADS * PACKS * LANES)

typedef STORED(TYPE) Element;
typedef PACK_OF(Element, LANES) Pack;

// Unrolled far enough to keep several loads in flight, but not through a CPU's long chunk.
#define EACH_PACK(index) \
  _Pragma("unroll 4") for (u32 step = 0, index = THREAD; step < PACKS; ++step, index += THREADS)
