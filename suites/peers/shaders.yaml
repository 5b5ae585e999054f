# It expects lavapipe to be device 0 of each backend. VK_DRIVER_FILES chooses the Mesa for all three.
description: The portable kernels in HLSL beside those in WGSL, on lavapipe
backends: [wgpu, vulkan, d3d12]
devices: [0]
ceilings: false
sensors: false
warmup: {iterations: 1, min_time: 0ms}
measure: {rounds: 15, strategy: fixed, iterations: 2, min_time: 0ms}
benchmarks:
  - workload: bandwidth
    baseline: wgpu:0/portable
    params: {op: [triad, dot], n: 1Mi}
  - workload: elementwise
    baseline: wgpu:0/portable
    params: {op: gelu, dtype: bf16, n: 1Mi}
  - workload: reduction
    baseline: wgpu:0/portable
    params: {op: sum, n: 2Mi}
  - workload: gemm
    baseline: wgpu:0/portable
    params: {m: 256, dtype: [f32, f16]}
  - workload: conv2d
    baseline: wgpu:0/portable
    params:
      - {h: 32, c: 16, k: 64, pad: 1}
      - {h: 32, c: 64, groups: 64, pad: 1}
  - workload: attention
    baseline: wgpu:0/portable
    params: {heads: 8, seq: 128, head_dim: 64}
  - workload: rmsnorm
    baseline: wgpu:0/portable
    params: {rows: 128, columns: 4096}
  - workload: softmax
    baseline: wgpu:0/portable
    params: {rows: 128, columns: 4096}
  - workload: rope
    baseline: wgpu:0/portable
    params: {tokens: 128, context: 128}
  - workload: peak
    baseline: wgpu:0/portable
    params: {n: 48Ki}
  - workload: latency
    baseline: wgpu:0/portable
    params: {bytes: 16KiB}
  - workload: launch
    baseline: wgpu:0/portable
