description: The layers of ResNet-50, MobileNetV2 and ViT-B/16, on images of 224 by 224
warmup: {iterations: 1, min_time: 50ms}
measure: {precision: 2%, max_time: 1s}

# A GPU takes 64 images at once, and any other device one.
x-images: &images {batch: "device.kind == 'gpu' ? 64 : 1", dtype: [f32, bf16]}
x-tokens: &tokens {m: "197 * (device.kind == 'gpu' ? 64 : 1)", trans_b: true, bias: f32}

benchmarks:
  - workload: conv2d
    params:
      # ResNet-50: the stem, each stage's 3x3, and two of its 1x1.
      - {<<: *images, h: 224, c: 3, k: 64, r: 7, stride: 2, pad: 3}
      - {<<: *images, h: 56, c: 64, pad: 1}
      - {<<: *images, h: 28, c: 128, pad: 1}
      - {<<: *images, h: 14, c: 256, pad: 1}
      - {<<: *images, h: 7, c: 512, pad: 1}
      - {<<: *images, h: 56, c: 64, k: 256, r: 1}
      - {<<: *images, h: 14, c: 1024, k: 256, r: 1}
      # MobileNetV2: two depthwise layers.
      - {<<: *images, h: 112, c: 96, groups: 96, stride: 2, pad: 1}
      - {<<: *images, h: 14, c: 384, groups: 384, pad: 1}
      # ViT-B/16: the patches.
      - {<<: *images, h: 224, c: 3, k: 768, r: 16, stride: 16}

  # ViT-B/16: 197 tokens, 768 wide; 12 heads of 64; 3072 in the MLP.
  - workload: gemm
    params:
      - {<<: *tokens, n: 2304, k: 768}
      - {<<: *tokens, n: 3072, k: 768, activation: gelu}
  - workload: attention
    params: {<<: *images, heads: 12, head_dim: 64, seq: 197}
