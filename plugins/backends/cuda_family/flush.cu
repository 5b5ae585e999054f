// Reads a buffer several times the cache's size, 16 bytes a thread, which leaves only its own clean
// lines there. The store is all but never made: it keeps the compiler from dropping the loads.
extern "C" __global__ void assay_flush(uint4* lines) {
  const uint4 line = lines[blockIdx.x * (unsigned long long)blockDim.x + threadIdx.x];
  if (line.x + line.y == 0x9e3779b9u && line.z + line.w == 0x7f4a7c15u) lines->x = 0;
}
