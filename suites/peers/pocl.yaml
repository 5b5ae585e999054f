# Run it with --plugin-path build/tests/benchmarks/plugins. It expects PoCL to be opencl:0.
description: The portable kernels on PoCL beside native code on the same cores
backends: [cpu, opencl]
devices: [0]
ceilings: false
warmup: {iterations: 1, min_time: 10ms}
measure: {rounds: 30, strategy: fixed, iterations: 3, min_time: 20ms, timer: wall}
benchmarks:
  - workload: bandwidth
    params: {op: triad, n: 32Mi}
    solutions: [portable, openmp]
    baseline: cpu:0/openmp
  - workload: peak
    params: {n: 1Mi}
    solutions: [portable, tuned]
    baseline: cpu:0/tuned
