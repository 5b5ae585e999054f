threads: 1
benchmarks:
  - workload: gemm
    params: {m: 384}
    baseline: openblas
    solutions:
      - openblas
      - name: tiled
        source: tiled.c
        entry: gemm
        args: [a, b, d, "i64:m", "i64:n", "i64:k"]
        knobs:
          ROWS: [1, 2, 3, 4, 6, 8, 12]
          VECTORS: [1, 2, 3, 4, 6]
          DEPTH: [12, 24, 48, 96, 384]
          WIDTH: [48, 96, 192, 384]
        constraints:
          - m % ROWS == 0 && k % DEPTH == 0
          - n % WIDTH == 0 && WIDTH % (8 * VECTORS) == 0
        tile: {size: [ROWS, 8 * VECTORS]}
