threads: 1
benchmarks:
  - workload: gemm
    params: {m: 384}
    baseline: openblas
    solutions:
      - openblas
      - {name: naive, source: naive.c, entry: gemm, args: [a, b, d, "i64:m", "i64:n", "i64:k"]}
