description: The rate between two nodes, in both directions at once. For `fleet links`
devices: 0
timeout: 30s
ceilings: false
sensors: false
warmup: {iterations: 2, min_time: 50ms}
# Back to back, the two directions of a TCP link may take turns, which halves the rate at random.
measure: {precision: 2%, min_time: 200ms, max_time: 1s, batch: 1, rounds: 1}

benchmarks:
  - workload: send_recv
    params: {bytes: 16MiB, ranks: 2}
