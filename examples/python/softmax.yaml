description: A softmax in PyTorch and in Triton, checked against a PyTorch function
backends: [cpu, cuda, hip]

workloads:
  - name: softmax
    params: {rows: 4096, columns: 1000}
    tensors:
      x: {role: in, shape: [rows, columns], fill: {uniform: [-100, 100]}}
      y: {role: out, shape: [rows, columns]}
    reference: {source: softmax.py, entry: eager, args: [x], returns: [y]}
    tolerance: {relative: 1e-4, absolute: 1e-9}

benchmarks:
  - workload: softmax
    params: {rows: 4}
    baseline: eager
    solutions:
      - {name: eager, source: softmax.py, entry: eager, args: [x], returns: [y]}
      - name: triton
        source: softmax.py
        entry: one_row
        args: [x, y, columns]
        grid: [rows]
        knobs: {BLOCK: [1024, 2048], num_warps: [4, 8]}
        constraints: ["BLOCK >= columns"]
