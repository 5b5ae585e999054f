description: tuned GEMM in bf16 and i8, and conv2d in bf16, beside the libraries
ceilings: false
threads: [1, auto]
warmup: {iterations: 1, min_time: 3ms}
measure: {rounds: 30, strategy: fixed, iterations: 1, min_time: 10ms}
benchmarks:
  - workload: gemm
    params: {m: 1024, dtype: [bf16, i8], trans_b: true}
    solutions: [tuned, onednn, torch]
    baseline: tuned
  - workload: conv2d
    params: {h: 28, c: 128, pad: 1, dtype: bf16}
    solutions: [tuned, onednn, torch]
    baseline: tuned
