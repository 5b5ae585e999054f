description: Shows a short run through the reporter @NAME@
backends: [cpu]
preset: quick
ceilings: false
output: {formats: ["@NAME@"]}
benchmarks:
  - workload: vector_add
    params: {n: [1000, 64Ki]}
    solutions: [tuned]
