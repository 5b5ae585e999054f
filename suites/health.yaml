description: Is each GPU of a node as sound and as fast as it was? In seconds, for `fleet health`
backends: gpu
skip_unavailable: false
timeout: 20s
ceilings: false
warmup: {iterations: 2, min_time: 200ms}
measure: {precision: 1%, min_time: 300ms, max_time: 600ms, rounds: 1}

# No size grows with the device, as the host takes most of the time, to make and check the data.
benchmarks:
  - workload: bandwidth
    solutions: portable
    params: {n: "device.kind == 'gpu' ? 16Mi : 2Mi", op: triad}
  - workload: transfer
    params: {bytes: "device.kind == 'gpu' ? 64Mi : 8Mi", direction: [h2d, d2h], memory: pinned}
  - workload: gemm
    solutions: portable
    params: {m: "device.kind == 'gpu' ? 2048 : 256", dtype: f32}
