description: Is each GPU of a node as sound and as fast as it was? In seconds, for `fleet health`
backends: gpu
skip_unavailable: false
timeout: 20s
ceilings: false
warmup: {iterations: 2, min_time: 200ms}
measure: {precision: 1%, min_time: 300ms, max_time: 600ms, rounds: 1}

benchmarks:
  - workload: bandwidth
    solutions: portable
    params:
      # Each tensor is 4 times the cache and 64 MiB at least, but at most a tenth of the memory.
      n: >-
        min(max(first_known(device.cache_bytes, 8Mi), 16Mi),
            first_known(device.memory_bytes, 1Gi) / 40)
      op: triad
  - workload: transfer
    params: {bytes: 64MiB, direction: [h2d, d2h], memory: pinned}
  - workload: gemm
    solutions: portable
    params: {m: "device.kind == 'gpu' ? 2048 : 256", dtype: f32}
