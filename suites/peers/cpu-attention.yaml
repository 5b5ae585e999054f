# One pair of tests/benchmarks/attention-beside-gemm.
description: tuned attention beside tuned GEMM with the same number of FLOP
ceilings: false
warmup: {iterations: 1, min_time: 10ms}
measure: {strategy: fixed, iterations: 1, min_time: 30ms}
benchmarks:
  - workload: attention
    params: {heads: 8, seq: 2048, head_dim: 64}
    solutions: [tuned]
  - workload: gemm
    params: {m: 2048, n: 2048, k: 1024}
    solutions: [tuned]
