description: The layers of Llama 3 8B and GPT-2 small, reading a prompt and decoding one token
warmup: {iterations: 1, min_time: 50ms}
measure: {precision: 2%, max_time: 1s}

# A GPU reads a prompt of 2048 tokens, and any other device one of 128.
x-prompt: &prompt "device.kind == 'gpu' ? 2048 : 128"
x-linear: &linear {m: [*prompt, 1], trans_b: true, dtype: bf16}

benchmarks:
  # Llama 3 8B: 4096 wide; 32 heads of 128, with 8 for keys and values; 14336 in the MLP.
  - workload: gemm
    params:
      - {<<: *linear, n: 6144, k: 4096}   # queries, keys and values
      - {<<: *linear, n: 4096, k: 4096}   # attention's output
      - {<<: *linear, n: 14336, k: 4096}  # the MLP's gate, and its way up
      - {<<: *linear, n: 4096, k: 14336}  # the MLP's way down
  - workload: attention
    params:
      - {heads: 32, kv_heads: 8, head_dim: 128, seq: *prompt, causal: true, dtype: bf16}
      - {heads: 32, kv_heads: 8, head_dim: 128, seq: 1, kv_seq: 8192, dtype: bf16}
  - workload: elementwise
    params: {op: silu, n: "14336 * (device.kind == 'gpu' ? 2048 : 128)", dtype: bf16}

  # GPT-2 small: 768 wide; 12 heads of 64; 3072 in the MLP; 1024 tokens.
  - workload: gemm
    params:
      - {m: 1024, n: 2304, k: 768, bias: f32}
      - {m: 1024, n: 3072, k: 768, bias: f32, activation: gelu}
      - {m: 1024, n: 768, k: 3072, bias: f32}
  - workload: attention
    params: {heads: 12, head_dim: 64, seq: 1024, causal: true}
