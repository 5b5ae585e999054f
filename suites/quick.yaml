description: A first look at this machine, in a few seconds
backends: [cpu, cuda]
preset: quick
benchmarks:
  - workload: vector_add
    params: {n: [64Ki, 16Mi]}
  - workload: gemm
    params: {m: [256, 1024]}
