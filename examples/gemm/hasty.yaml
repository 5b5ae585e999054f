threads: 1
benchmarks:
  - workload: gemm
    params: {m: [384, 386], n: 384, k: 384}
    solutions:
      - {name: tiled, source: tiled.c, entry: gemm, args: [a, b, d, "i64:m", "i64:n", "i64:k"]}
