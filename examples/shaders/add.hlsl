StructuredBuffer<float> a : register(t0);
StructuredBuffer<float> b : register(t1);
RWStructuredBuffer<float> c : register(u0);
cbuffer Scalars : register(b0) { uint n; };

[numthreads(BLOCK, 1, 1)]  // The knob BLOCK is a macro.
void CSMain(uint3 id : SV_DispatchThreadID) {
  if (id.x < n) c[id.x] = a[id.x] + b[id.x];
}
