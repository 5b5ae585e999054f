// Each thread visits one line of 64 bytes. Reading leaves no dirty line behind.
RWStructuredBuffer<uint> words : register(u0);

// Lines of zeros could be held compressed, and would then push less out of a cache.
[numthreads(BLOCK, 1, 1)]
void fill(uint3 id : SV_DispatchThreadID) {
  for (uint i = 0; i < 16; i++) {
    const uint spread = (16 * id.x + i) * 2654435761u;
    words[16 * id.x + i] = ((spread ^ (spread >> 15)) * 2246822519u) | 1;
  }
}

[numthreads(BLOCK, 1, 1)]
void sweep(uint3 id : SV_DispatchThreadID) {
  // No word is zero, but the compiler cannot know it and must keep the load.
  if (words[16 * id.x] == 0) words[0] = 1;
}
