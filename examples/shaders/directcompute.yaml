# assay run examples/shaders/directcompute.yaml
description: One HLSL file on Direct3D 12 and on Vulkan
backends: [directcompute, vulkan]
benchmarks:
  - workload: gemm
    params: {m: 128}
    solutions:
      - name: tiled
        source: gemm.hlsl
        entry: CSMain
        args: [a, b, d, "u32:n", "u32:k"]
        knobs: {TILE: [16, 8, 32]}
        constraints: [m % TILE == 0 && n % TILE == 0 && k % TILE == 0]
        grid: [n / TILE, m / TILE]
        block: [TILE, TILE]
