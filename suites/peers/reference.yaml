description: Eleven cases that show how soon a GPU gives a verified answer
backends: [cuda]
devices: [0]
measure: {cache: cold}
benchmarks:
  - workload: vector_add
    params: {n: [2^10, 2^16, 2^20, 2^24, 2^28]}
    solutions: [portable]
  - workload: reduction
    params: {n: [2^20, 2^28]}
    solutions: [cub]
  - workload: gemm
    params:
      - {m: 1024}
      - {m: 4096}
      - {m: 4096, dtype: bf16}
      - {m: 8192, dtype: bf16}
    solutions: [cublas]
