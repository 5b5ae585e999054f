description: Matrix products by size, shape, layout, type and epilogue
warmup: {iterations: 1, min_time: 50ms}
measure: {precision: 2%, max_time: 1s}
x-side: &side "device.kind == 'gpu' ? 4096 : 1024"
benchmarks:
  - workload: gemm
    params:
      - {m: {from: 64, to: 512, times: 2}}
      - {m: ["device.kind == 'gpu' ? 1024 : 768", *side, "device.kind == 'gpu' ? 8192 : 2048"]}
      - {m: [1000, 1021]}
      - {m: 4096, n: [1, 64], k: 4096}
      - {m: [1, 64], n: 4096, k: 4096}
      - {m: 64, n: 64, k: 64Ki}
      - {m: 64, batch: 256}
      - {m: *side, trans_a: true, trans_b: [false, true]}
      - {m: *side, trans_b: true}
      - {m: *side, dtype: [f64, f16, bf16]}
      - {m: *side, dtype: bf16, out_dtype: f32}
      - {m: *side, beta: 1}
      - {m: *side, bias: f32, activation: [relu, gelu]}
