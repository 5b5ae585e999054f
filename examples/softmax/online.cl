// One block of BLOCK threads, a power of two, for each row. A thread keeps a maximum and a sum
// relative to it, so one pass finds both; the block then joins the pairs in a tree.

float widen(ushort value) { return as_float((uint)value << 16); }

// To nearest, ties to even.
ushort narrow(float value) {
  const uint bits = as_uint(value);
  return (ushort)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

// Each pair is a maximum, and the sum of exp(element - maximum).
float2 join(float2 one, float2 other) {
  const float largest = fmax(one.x, other.x);
  return (float2)(largest, one.y * exp(one.x - largest) + other.y * exp(other.x - largest));
}

kernel void online(global const ushort* x, global ushort* y, int columns) {
  local float2 pairs[BLOCK];
  const int thread = get_local_id(0);
  x += get_group_id(0) * columns;
  y += get_group_id(0) * columns;

  float2 pair = (float2)(-FLT_MAX, 0);
  for (int i = thread; i < columns; i += BLOCK) pair = join(pair, (float2)(widen(x[i]), 1));
  pairs[thread] = pair;
  for (int apart = BLOCK / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (thread < apart) pairs[thread] = join(pairs[thread], pairs[thread + apart]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  pair = pairs[0];
  for (int i = thread; i < columns; i += BLOCK) y[i] = narrow(exp(widen(x[i]) - pair.x) / pair.y);
}
