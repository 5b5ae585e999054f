// d = a b, with a tile of TILE by TILE for each group, and one element for each thread.
StructuredBuffer<float> a : register(t0);
StructuredBuffer<float> b : register(t1);
RWStructuredBuffer<float> d : register(u0);
cbuffer Sizes : register(b0) { uint n, k; };

// One dimension, as vkd3d's compiler needs.
groupshared float a_tile[TILE * TILE];
groupshared float b_tile[TILE * TILE];

[numthreads(TILE, TILE, 1)]
void CSMain(uint3 id : SV_DispatchThreadID, uint3 local : SV_GroupThreadID) {
  float sum = 0;
  for (uint first = 0; first < k; first += TILE) {
    a_tile[local.y * TILE + local.x] = a[id.y * k + first + local.x];
    b_tile[local.y * TILE + local.x] = b[(first + local.y) * n + id.x];
    GroupMemoryBarrierWithGroupSync();
    [unroll] for (uint i = 0; i < TILE; i++) sum += a_tile[local.y * TILE + i] * b_tile[i * TILE + local.x];
    GroupMemoryBarrierWithGroupSync();
  }
  d[id.y * n + id.x] = sum;
}
