// Reads a buffer of zeros, to push everything else out of the caches. The store never happens; it
// is there so that the compiler keeps the load.
__kernel void flush(__global uint4* zeros) {
  const uint4 found = zeros[get_global_id(0)];
  if ((found.x | found.y | found.z | found.w) != 0) zeros[get_global_id(0)] = 0;
}
