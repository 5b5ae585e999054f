description: tuned GEMM beside OpenBLAS, on one thread and on all
ceilings: false
warmup: {iterations: 1, min_time: 10ms}
measure: {rounds: 30, strategy: fixed, iterations: 1, min_time: 30ms}
x-gemm: &gemm
  workload: gemm
  params: [{m: 1024}, {m: 2048}, {m: 1000}, {m: 4096, n: 64, k: 4096}]
  solutions: [tuned, openblas]
  baseline: openblas
benchmarks:
  - {<<: *gemm, threads: 1}
  - *gemm
