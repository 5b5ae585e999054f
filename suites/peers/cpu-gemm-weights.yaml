description: tuned GEMM of one row by quantised weights, out of cache, beside the memory's bandwidth
ceilings: false
threads: [1, auto]
warmup: {iterations: 1, min_time: 3ms}
measure: {rounds: 30, strategy: fixed, iterations: 3, min_time: 1ms, cache: cold}
x-layer: &layer {m: 1, n: 8192, k: 4096, dtype: bf16, scale: block}
benchmarks:
  - {workload: bandwidth, params: {op: dot, n: 8Mi}, solutions: [tuned]}
  - workload: gemm
    params:
      - {<<: *layer, b_dtype: [i4, f4e2m1]}
      - {<<: *layer, b_dtype: i4, dtype: f32}
      - {<<: *layer, b_dtype: [i8, f8e4m3], scale: row}
    solutions: [tuned]
