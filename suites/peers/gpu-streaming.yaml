description: The portable streaming kernels on tensors of 1 GiB, beside the driver's own copy
backends: [cuda]
devices: [0]
warmup: {iterations: 3, min_time: 20ms}
measure: {rounds: 30, iterations: 20}
benchmarks:
  # A transfer counts its bytes once, and the others count what they read and what they write. So
  # they match the copy at twice its GB/s.
  - workload: transfer
    params: {bytes: 1GiB, direction: d2d}
    solutions: [portable]
  - workload: vector_add
    params: {n: 256Mi}
    solutions: [portable]
  - workload: bandwidth
    params: {n: 256Mi, op: [copy, triad]}
    solutions: [portable]
  - workload: elementwise
    params: {n: 256Mi, op: relu}
    solutions: [portable]
