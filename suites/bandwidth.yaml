description: Memory's rate and latency, from within the device's cache to well beyond it
# A warm cache on every device: whether the tensors fit in it is what this suite shows.
measure: {cache: warm, precision: 2%, max_time: 1s}

# A device that states no cache is taken to have 8 MiB, and one that states no memory, 1 GiB.
benchmarks:
  - workload: bandwidth
    params:
      # Triad has three tensors of 4 bytes an element: these take 1/64, 1/8, 1/2 and twice the cache.
      n:
        - first_known(device.cache_bytes, 8Mi) / 12 / 64
        - first_known(device.cache_bytes, 8Mi) / 12 / 8
        - first_known(device.cache_bytes, 8Mi) / 12 / 2
        - first_known(device.cache_bytes, 8Mi) / 12 * 2
  - workload: bandwidth
    params:
      # Each tensor is 8 times the cache and 256 MiB at least, but at most a tenth of the memory.
      n: >-
        min(max(2 * first_known(device.cache_bytes, 8Mi), 64Mi),
            first_known(device.memory_bytes, 1Gi) / 40)
      op: [copy, scale, add, triad, dot]
  - workload: latency
    params:
      bytes:
        - 16KiB
        - first_known(device.cache_bytes, 8MiB) / 8
        - first_known(device.cache_bytes, 8MiB) / 2
        - min(8 * first_known(device.cache_bytes, 8MiB), first_known(device.memory_bytes, 1GiB) / 8)
