description: Runs the workload @NAME@ on the processor
backends: [cpu]
preset: quick
ceilings: false
benchmarks:
  - workload: "@NAME@"
    params: {n: [1000, 1Mi]}
