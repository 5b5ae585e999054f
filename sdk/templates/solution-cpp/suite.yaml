description: Sets the solution @NAME@ beside assay's own
backends: [cpu]
preset: quick
ceilings: false
benchmarks:
  - workload: vector_add
    params: {n: 64Ki}
    solutions: ["@NAME@", tuned]
