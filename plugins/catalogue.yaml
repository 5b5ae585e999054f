# The host's code names no backend, workload or vendor. What it must know of them is here.

default_backend: cpu
default_reporter: table
results_reporter: json

# A suite may name these where they are not installed: their cases are skipped, with the hint.
backends:
  cpu: {aliases: simd, hint: "it is part of every build, so install assay again"}
  cuda: {hint: "build assay with the CUDA Toolkit"}
  hip: {aliases: rocm, hint: "build assay again; it needs nothing to build"}
  opencl: {hint: "install ocl-icd-opencl-dev, and build assay again"}
  wgpu: {hint: "build assay with wgpu-native"}
  metal: {hint: "it needs a plugin for Apple's GPUs, which assay does not bundle"}
  directcompute: {hint: "it needs a plugin for Windows, which assay does not bundle"}

solutions:
  openblas: {backends: cpu, workloads: gemm, hint: "install libopenblas-dev, and build assay again"}
  onednn:
    backends: cpu
    workloads: [gemm, conv2d]
    hint: "install libdnnl-dev, and build assay again"
  cublas: {backends: cuda, workloads: gemm, hint: "build assay with the CUDA Toolkit"}
  cub: {backends: cuda, workloads: reduction, hint: "build assay with the CUDA Toolkit"}
  cudnn: {backends: cuda, workloads: [conv2d, attention], hint: "build assay with cuDNN 9"}
  clblast: {backends: opencl, workloads: gemm, hint: "install libclblast-dev, and build assay again"}

# Where a device does not state one of these facts, the best rate of this entry stands in for it.
probes:
  peak_gbps: {workload: bandwidth, params: {op: [triad, dot], n: "first_known(max(device.cache_bytes / 2, 4Mi), 24Mi)"}}
  peak_gflops_f32: {workload: peak, params: {dtype: f32}}
  peak_gflops_f64: {workload: peak, params: {dtype: f64}}
  peak_gflops_f16: {workload: peak, params: {dtype: f16}}
  peak_gflops_bf16: {workload: peak, params: {dtype: bf16}}

# What `top` and `load` run. A library may sum in another order each time, so a deterministic load
# prefers assay's own solutions.
load:
  workloads: [gemm, conv2d, attention, bandwidth, elementwise, reduction]
  solutions: [cublas, cudnn, cub, tuned, portable]
  repeatable_solutions: [tuned, portable]
