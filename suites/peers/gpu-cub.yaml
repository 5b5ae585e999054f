description: The portable sum beside CUB's
backends: [cuda]
devices: [0]
warmup: {iterations: 3, min_time: 20ms}
measure: {rounds: 30, iterations: 20}
benchmarks:
  - workload: reduction
    params: {n: [1Mi, 256Mi]}
    solutions: [portable, cub]
    baseline: cub
