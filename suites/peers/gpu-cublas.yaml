description: The portable GEMM beside cuBLAS's
backends: [cuda]
devices: [0]
warmup: {iterations: 3, min_time: 20ms}
measure: {rounds: 30, iterations: 10}
benchmarks:
  - workload: gemm
    params:
      - {m: 1024}
      - {m: 4096}
      - {m: 4096, dtype: bf16}
      - {m: 8192, dtype: bf16}
    solutions: [portable, cublas]
    baseline: cublas
