# Run it with --plugin-path build/tests/benchmarks/plugins.
description: tuned vector_add beside an OpenMP loop, out of cache
ceilings: false
warmup: {iterations: 1, min_time: 10ms}
measure: {rounds: 30, strategy: fixed, iterations: 1, min_time: 30ms}
benchmarks:
  - workload: vector_add
    params: {n: 64Mi}
    solutions: [tuned, openmp]
    baseline: openmp
