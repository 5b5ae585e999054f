description: tuned conv2d beside oneDNN, on layers of ResNet-50 and MobileNet in NHWC
ceilings: false
threads: [1, auto]
warmup: {iterations: 1, min_time: 3ms}
measure: {rounds: 30, strategy: fixed, iterations: 1, min_time: 10ms}
benchmarks:
  - workload: conv2d
    params:
      - {h: 56, c: 64, pad: 1}
      - {h: 28, c: 128, pad: 1}
      - {h: 14, c: 256, pad: 1}
      - {h: 7, c: 512, pad: 1}
      - {h: 28, c: 256, pad: 1, stride: 2}
      - {h: 14, c: 256, pad: 1, batch: 8}
      - {h: 224, c: 3, k: 64, r: 7, pad: 3, stride: 2}
      - {h: 112, c: 32, groups: 32, pad: 1}
      - {h: 56, c: 128, groups: 128, pad: 1, stride: [1, 2]}
      - {h: 14, c: 512, groups: 512, pad: 1}
    solutions: [tuned, onednn, torch]
    baseline: tuned
