# The peer is the memory: compare each result's `gbps` with its `peak_gbps`. Every tensor is flushed from the caches.
description: tuned rmsnorm, softmax, swiglu, rope, decoding and quantised weights as shares of the memory's bandwidth
threads: [1, 2]
warmup: {iterations: 1, min_time: 0}
measure: {rounds: 10, strategy: fixed, iterations: 5, min_time: 0, cache: cold}
x-types: &types {dtype: [f32, bf16]}
x-rows: &rows [{<<: *types, rows: 2560, columns: 4096}, {<<: *types, rows: 3000, columns: 3001}]
x-decode: &decode {<<: *types, seq: 1, batch: 4, kv_seq: 2048, head_dim: 128}
x-weights: &weights {m: 1, n: 8192, k: 4096, dtype: bf16, scale: block}
benchmarks:
  # How near to the ceiling a kernel can come that reads as much as it writes, or that only reads.
  - {workload: bandwidth, solutions: tuned, params: {op: [copy, dot], n: 10Mi}}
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
  - workload: gemm
    solutions: tuned
    params:
      - {<<: *weights, b_dtype: [i4, f4e2m1]}
      - {<<: *weights, b_dtype: i4, dtype: f32}
      - {<<: *weights, b_dtype: [i8, f8e4m3], scale: row}
