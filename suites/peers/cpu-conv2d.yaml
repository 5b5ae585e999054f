description: tuned conv2d beside oneDNN, on ResNet-50's 3×3 layers in NHWC
ceilings: false
warmup: {iterations: 1, min_time: 10ms}
measure: {rounds: 30, strategy: fixed, iterations: 1, min_time: 30ms}
benchmarks:
  - workload: conv2d
    params:
      - {batch: [1, 8], h: 56, c: 64, pad: 1}
      - {batch: [1, 8], h: 28, c: 128, pad: 1}
      - {batch: [1, 8], h: 14, c: 256, pad: 1}
      - {batch: [1, 8], h: 7, c: 512, pad: 1}
      - {h: 56, c: 128, pad: 1, stride: 2}
      - {h: 28, c: 256, pad: 1, stride: 2}
      - {h: 14, c: 512, pad: 1, stride: 2}
    solutions: [tuned, onednn]
    baseline: onednn
