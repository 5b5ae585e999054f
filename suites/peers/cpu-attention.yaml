# A baseline must solve the same problem, so divide the first rate by the second.
description: tuned attention beside tuned GEMM with the same number of FLOP
warmup: {iterations: 1, min_time: 10ms}
measure: {rounds: 30, strategy: fixed, iterations: 3, min_time: 20ms}
benchmarks:
  - workload: attention
    params: {heads: 8, seq: 2048, head_dim: 64}
    solutions: [tuned]
  - workload: gemm
    params: {m: 2048, n: 2048, k: 1024}
    solutions: [tuned]
