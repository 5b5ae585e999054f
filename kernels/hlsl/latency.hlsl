// One thread follows LOADS links, from where the last operation stopped.
RWStructuredBuffer<uint> next : register(u0);
RWStructuredBuffer<uint> y : register(u1);

[numthreads(1, 1, 1)] void main() {
  uint at = y[1] % WORDS;
  y[0] = at;
  uint turn;
  [loop] for (turn = 0; turn < LOADS / 8; turn++) {
    at = next[next[next[next[next[next[next[next[at]]]]]]]];
  }
  [loop] for (turn = 0; turn < LOADS % 8; turn++) at = next[at];
  y[1] = at;
}
