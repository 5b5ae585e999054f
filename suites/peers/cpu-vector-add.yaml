# Run it with --plugin-path build/tests/benchmarks/plugins.
description: tuned vector_add beside an OpenMP loop, out of cache
warmup: {iterations: 1, min_time: 10ms}
measure: {rounds: 30, strategy: fixed, iterations: 3, min_time: 20ms}
benchmarks:
  - workload: vector_add
    params: {n: 64Mi}
    solutions: [tuned, openmp]
    baseline: openmp
