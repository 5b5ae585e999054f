description: Every workload in every type, to characterise a device; try it with --backend all
warmup: {iterations: 1, min_time: 20ms}
measure: {precision: 2%, max_time: 500ms}

# Sizes follow the device, so that a GPU is filled and a small CPU is soon done.
x-streamed: &streamed "first_known(max(device.cache_bytes, 4Mi), 16Mi)"
x-types: &types [f32, f64, f16, bf16]
x-side: &side "device.kind == 'gpu' ? 4096 : 512"

benchmarks:
  - workload: launch
  - workload: peak
    params: {dtype: *types}
  - workload: latency
    params: {bytes: [16KiB, "first_known(device.cache_bytes / 2, 1MiB)", "first_known(max(4 * device.cache_bytes, 96MiB), 96MiB)"]}
    measure: {cache: warm}
  - workload: memory_test
    params: {fraction: 1%}
  - workload: transfer
    params:
      - {direction: [h2d, d2h], memory: [pageable, pinned]}
      - {direction: [d2d, peer]}

  - workload: vector_add
    params: {n: *streamed}
  - workload: bandwidth
    params:
      - {n: *streamed, op: [copy, scale, add, triad, dot]}
      - {n: *streamed, dtype: [f16, bf16]}
      - {n: "first_known(max(device.cache_bytes / 2, 2Mi), 8Mi)", dtype: f64}
  - workload: elementwise
    params:
      - {n: *streamed, op: [relu, gelu, silu, exp]}
      - {n: *streamed, op: gelu, dtype: bf16}
  - workload: reduction
    params:
      - {n: *streamed, op: [sum, max]}
      - {n: *streamed, dtype: bf16}

  - workload: gemm
    params:
      - {m: *side, dtype: *types}
      - {m: *side, trans_b: true, bias: f32, activation: gelu}
      - {m: *side, n: 64, k: m}
      - {m: 64, batch: 64}
  - workload: conv2d
    params: {batch: "device.kind == 'gpu' ? 64 : 1", h: 28, c: 128, pad: 1, dtype: [f32, bf16]}
  - workload: attention
    params:
      - {seq: *side, heads: "device.kind == 'gpu' ? 16 : 2", dtype: [f32, bf16]}
      - {seq: *side, heads: "device.kind == 'gpu' ? 16 : 2", causal: true}
      - {seq: 1, batch: 4, kv_heads: 2, kv_seq: *side, min_kv_seq: kv_seq / 4, page_size: 16, dtype: bf16}
  - {workload: rmsnorm, params: &rows {rows: *side, dtype: [f32, bf16]}}
  - {workload: softmax, params: *rows}
  - {workload: swiglu, params: *rows}
  - {workload: rope, params: {tokens: *side, dtype: [f32, bf16]}}
