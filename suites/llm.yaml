description: >-
  Llama 3 8B, reading a prompt and decoding one token, with weights of 16 and of 4 bits.
  Each operator of one layer is timed alone, and the totals count it for all 32.
warmup: {iterations: 1, min_time: 0}
measure: {precision: 3%, max_time: 300ms, rounds: 3}

# From the model's config.json: hidden_size 4096, intermediate_size 14336, 32 heads of 128 with 8 for
# keys and values, vocab_size 128256, rope_theta 500000, rms_norm_eps 1e-5, and 8192 positions.
# A GPU reads a prompt of 2048 tokens, and any other device one of 64.
x-prompt: &prompt "device.kind == 'gpu' ? 2048 : 64"
x-rope: &rope {heads: 32 + 8, head_dim: 128, theta: 500000, context: 8192, dtype: bf16}
x-heads: &heads {heads: 32, kv_heads: 8, head_dim: 128, dtype: bf16}
x-bf16: &bf16 {trans_b: true, dtype: bf16}
x-i4: &i4 {dtype: bf16, b_dtype: i4, scale: block, scale_dtype: bf16}
# Between two uses of a layer's weights or its cache, all the other layers' pass through the caches.
x-gemm: &gemm {workload: gemm, measure: {cache: cold}}

totals:
  - {name: prefill, unit: tokens, items: *prompt}
  - {name: prefill i4, unit: tokens, items: *prompt}
  - {name: decode, unit: tokens}
  - {name: decode i4, unit: tokens}

benchmarks:
  # Reading the prompt.
  - workload: rmsnorm
    params: {rows: *prompt, columns: 4096, epsilon: 1e-5, dtype: bf16}
    part_of: {total: &prefill [prefill, prefill i4], times: 2 * 32}
  - workload: rope
    params: {<<: *rope, tokens: *prompt}
    part_of: {total: *prefill, times: 32}
  - workload: attention
    params: {<<: *heads, seq: *prompt, causal: true}
    part_of: {total: *prefill, times: 32}
  - workload: swiglu
    params: {rows: *prompt, columns: 14336, dtype: bf16}
    part_of: {total: *prefill, times: 32}
  - workload: vector_add
    params: {n: "4096 * (device.kind == 'gpu' ? 2048 : 64)", dtype: bf16}
    part_of: {total: *prefill, name: residual, times: 2 * 32}
  - <<: *gemm
    params: {<<: *bf16, m: *prompt, n: 6144, k: 4096}
    part_of: {total: prefill, name: qkv projection, times: 32}
  - <<: *gemm
    params: {<<: *bf16, m: *prompt, n: 4096, k: 4096}
    part_of: {total: prefill, name: output projection, times: 32}
  - <<: *gemm
    params: {<<: *bf16, m: *prompt, n: 14336, k: 4096}
    part_of: {total: prefill, name: gate and up projections, times: 2 * 32}
  - <<: *gemm
    params: {<<: *bf16, m: *prompt, n: 4096, k: 14336}
    part_of: {total: prefill, name: down projection, times: 32}
  - <<: *gemm
    params: {<<: *i4, m: *prompt, n: 6144, k: 4096}
    part_of: {total: prefill i4, name: qkv projection, times: 32}
  - <<: *gemm
    params: {<<: *i4, m: *prompt, n: 4096, k: 4096}
    part_of: {total: prefill i4, name: output projection, times: 32}
  - <<: *gemm
    params: {<<: *i4, m: *prompt, n: 14336, k: 4096}
    part_of: {total: prefill i4, name: gate and up projections, times: 2 * 32}
  - <<: *gemm
    params: {<<: *i4, m: *prompt, n: 4096, k: 14336}
    part_of: {total: prefill i4, name: down projection, times: 32}

  # Decoding one token, after 2048.
  - workload: rmsnorm
    params: {rows: 1, columns: 4096, epsilon: 1e-5, dtype: bf16}
    part_of: {total: &decode [decode, decode i4], times: 2 * 32 + 1}
  - workload: rope
    params: {<<: *rope, tokens: 1}
    part_of: {total: *decode, times: 32}
  - workload: attention
    params: {<<: *heads, seq: 1, kv_seq: 2048, page_size: 16}
    measure: {cache: cold}
    part_of: {total: *decode, times: 32}
  - workload: swiglu
    params: {rows: 1, columns: 14336, dtype: bf16}
    part_of: {total: *decode, times: 32}
  - workload: vector_add
    params: {n: 4096, dtype: bf16}
    part_of: {total: *decode, name: residual, times: 2 * 32}
  - <<: *gemm
    params: {<<: *bf16, m: 1, n: 6144, k: 4096}
    part_of: {total: decode, name: qkv projection, times: 32}
  - <<: *gemm
    params: {<<: *bf16, m: 1, n: 4096, k: 4096}
    part_of: {total: decode, name: output projection, times: 32}
  - <<: *gemm
    params: {<<: *bf16, m: 1, n: 14336, k: 4096}
    part_of: {total: decode, name: gate and up projections, times: 2 * 32}
  - <<: *gemm
    params: {<<: *bf16, m: 1, n: 4096, k: 14336}
    part_of: {total: decode, name: down projection, times: 32}
  - <<: *gemm
    params: {<<: *i4, m: 1, n: 6144, k: 4096}
    part_of: {total: decode i4, name: qkv projection, times: 32}
  - <<: *gemm
    params: {<<: *i4, m: 1, n: 4096, k: 4096}
    part_of: {total: decode i4, name: output projection, times: 32}
  - <<: *gemm
    params: {<<: *i4, m: 1, n: 14336, k: 4096}
    part_of: {total: decode i4, name: gate and up projections, times: 2 * 32}
  - <<: *gemm
    params: {<<: *i4, m: 1, n: 4096, k: 14336}
    part_of: {total: decode i4, name: down projection, times: 32}

  # Choosing the next token, once after the last layer. The head keeps its 16 bits, and is timed on
  # a sixteenth of the vocabulary.
  - <<: *gemm
    params: {<<: *bf16, m: 1, n: 128256 / 16, k: 4096}
    part_of: {total: &all [prefill, prefill i4, decode, decode i4], name: head, times: 16}
  - workload: softmax
    params: {rows: 1, columns: 128256}
    part_of: {total: *all}
