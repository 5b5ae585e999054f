description: tuned GEMM with few rows, and in batches of small matrices, beside the libraries
ceilings: false
threads: [1, auto]
warmup: {iterations: 1, min_time: 3ms}
measure: {rounds: 30, strategy: fixed, iterations: 1, min_time: 10ms}
benchmarks:
  - workload: gemm
    params:
      - {m: [1, 8], n: 4096, k: 4096, trans_b: true}
      - {m: 1, n: 4096, k: 4096, trans_b: true, dtype: bf16}
      - {m: 5, n: 3000, k: 5000, trans_b: true}
      - {m: [32, 40], batch: 256}
    solutions: [tuned, openblas, onednn, torch]
    baseline: tuned
