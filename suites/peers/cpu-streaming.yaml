# Run it with --plugin-path build/tests/benchmarks/plugins.
# Each tensor is f32, and so eight times the size of the last cache.
description: tuned bandwidth, elementwise and reduction beside OpenMP loops, out of cache
ceilings: false
warmup: {iterations: 1, min_time: 10ms}
measure: {rounds: 30, strategy: fixed, iterations: 3, min_time: 20ms}
x-pair: &pair {solutions: [tuned, openmp], baseline: openmp}
benchmarks:
  - <<: *pair
    workload: bandwidth
    params: {n: 2 * device.cache_bytes, op: [copy, scale, add, triad, dot]}
  - <<: *pair
    workload: elementwise
    params: {n: 2 * device.cache_bytes, op: [relu, gelu, silu, exp]}
  - <<: *pair
    workload: reduction
    params: {n: 2 * device.cache_bytes, op: [sum, max]}
