description: Adds vectors on the backend @NAME@
backends: ["@NAME@"]
preset: quick
ceilings: false
benchmarks:
  - workload: vector_add
    params: {n: 1Mi}
