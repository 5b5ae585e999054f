description: A workload of your own, with two right kernels and one that overflows
backends: [cpu, opencl]

workloads:
  - name: softmax
    params: {rows: 4096, columns: 4096}
    tensors:
      # bf16 and f32 share a range, and exp leaves it at 88.7: the inputs must go further.
      x: {role: in, dtype: bf16, shape: [rows, columns], fill: {uniform: [-100, 100]}}
      y: {role: out, dtype: bf16, shape: [rows, columns]}
    flops: 5 * rows * columns
    reference: {source: reference.c, entry: softmax, args: [x, y, "i64:rows", "i64:columns"]}
    tolerance: {relative: 1%, absolute: 1e-9}

benchmarks:
  - workload: softmax
    params: {rows: 64, columns: 1000}
    solutions:
      - name: three_passes
        source: kernels.c
        entry: three_passes
        args: [x, y, "i64:rows", "i64:columns"]
      - name: no_maximum
        source: kernels.c
        entry: no_maximum
        args: [x, y, "i64:rows", "i64:columns"]
      - name: online
        source: online.cl
        entry: online
        args: [x, y, "i32:columns"]
        grid: [rows]
        block: [BLOCK]
        knobs: {BLOCK: [64]}
