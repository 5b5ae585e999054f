# assay run examples/shaders/add.yaml
backends: vulkan
benchmarks:
  - workload: vector_add
    params: {n: 1Mi}
    solutions:
      - name: glsl
        source: add.comp
        args: [a, b, c, "u32:n"]
        knobs: {BLOCK: [256, 64], PER_THREAD: [4, 1, 16]}
        grid: ["ceil_div(n, BLOCK * PER_THREAD)"]
        block: [BLOCK]
      - name: hlsl
        source: add.hlsl
        entry: CSMain
        args: [a, b, c, "u32:n"]
        knobs: {BLOCK: [256, 64]}
        grid: ["ceil_div(n, BLOCK)"]
        block: [BLOCK]
