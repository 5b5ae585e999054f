description: The portable kernels through a GPU's OpenCL, beside the same kernels through CUDA
# opencl:0 must be the card that cuda:0 is. tests/gpu/run sees to that by offering no other platform.
backends: [cuda, opencl]
devices: [0]
warmup: {iterations: 3, min_time: 20ms}
measure: {rounds: 30, iterations: 10}
benchmarks:
  - workload: bandwidth
    params: {n: 128Mi, op: triad}
    solutions: [portable]
    baseline: cuda:0/portable
  - workload: peak
    solutions: [portable]
    baseline: cuda:0/portable
