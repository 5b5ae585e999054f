description: The five collectives from 512 bytes to 128 MiB, across a node's devices or with --nodelist across nodes
backends: [cpu, cuda, hip]
measure: {precision: 2%, max_time: 1s}

# The first size shows latency, and the last bandwidth.
benchmarks:
  - {workload: send_recv, params: {bytes: {from: 512, to: 128MiB, times: 8}}}
  - {workload: all_reduce, params: {bytes: {from: 512, to: 128MiB, times: 8}}}
  - {workload: all_gather, params: {bytes: {from: 512, to: 128MiB, times: 8}}}
  - {workload: reduce_scatter, params: {bytes: {from: 512, to: 128MiB, times: 8}}}
  - {workload: all_to_all, params: {bytes: {from: 512, to: 128MiB, times: 8}}}
