# The peer is the memory: see each result's `efficiency`. Every tensor is flushed from the caches.
description: tuned rmsnorm, softmax, swiglu, rope and decoding as shares of the memory's bandwidth
threads: [1, 2]
warmup: {iterations: 1, min_time: 0}
measure: {rounds: 10, strategy: fixed, iterations: 5, min_time: 0, cache: cold}
x-types: &types {dtype: [f32, bf16]}
x-rows: &rows [{<<: *types, rows: 2560, columns: 4096}, {<<: *types, rows: 3000, columns: 3001}]
x-decode: &decode {<<: *types, seq: 1, batch: 4, kv_seq: 2048, head_dim: 128}
benchmarks:
  - {workload: rmsnorm, solutions: tuned, params: *rows}
  - {workload: softmax, solutions: tuned, params: *rows}
  - {workload: swiglu, solutions: tuned, params: *rows}
  - workload: rope
    solutions: tuned
    params:
      - {<<: *types, tokens: 2048, heads: 40, head_dim: 128, context: 2048}
      - {<<: *types, tokens: 3000, heads: 32, head_dim: 96, context: 3000, pairing: adjacent}
  - workload: attention
    solutions: tuned
    params:
      - {<<: *decode, heads: 8, kv_heads: 8}
      - {<<: *decode, heads: 32, kv_heads: 8}
      - {<<: *decode, heads: 32, kv_heads: 8, kv_seq: 3000, min_kv_seq: 1000, page_size: 16}
