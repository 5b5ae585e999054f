description: tuned GEMM in f32 beside the libraries, on one thread and on all
ceilings: false
threads: [1, auto]
warmup: {iterations: 1, min_time: 3ms}
measure: {rounds: 30, strategy: fixed, iterations: 1, min_time: 10ms}
benchmarks:
  - workload: gemm
    params: [{m: [1000, 1024, 2048, 4096]}, {m: 4096, n: 64, k: 4096}]
    solutions: [tuned, openblas, onednn, torch]
    baseline: tuned
