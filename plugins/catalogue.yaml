# The host's code names no backend, workload or vendor. What it must know of them is here.

default_backend: cpu
default_reporter: table
results_reporter: json

# `doctor` calls the lack of one of these a fault.
core_plugins: [cpu, amdgpu, nvml, processor, tuned, portable, copy, own_kernel, own_workload, python,
               collectives, mpi, nccl,
               attention, bandwidth, conv2d, elementwise, gemm, latency, launch, memory_test, peak, reduction,
               transfer, transformer, vector_add,
               csv, gbench, html, json, junit, markdown, prometheus, t4, table, winners,
               gemm_calls, t1]

# A suite may name these where they are not installed: their cases are skipped, with the hint.
# Of those that reach one card, the first here stands for it in a load and in `require`.
backends:
  cpu: {aliases: simd, hint: "it is part of every build, so install assay again"}
  cuda: {hint: "install assay-cuda, or the CUDA Toolkit and then run `packaging/bootstrap build`"}
  hip: {aliases: rocm, hint: "install assay-hip, or run `packaging/bootstrap build`"}
  opencl: {hint: "install assay-opencl, or run `packaging/bootstrap build`"}
  wgpu: {hint: "install assay-wgpu, or micromamba and then run `packaging/bootstrap build`"}
  vulkan: {hint: "install assay-vulkan, or micromamba and then run `packaging/bootstrap build`"}
  d3d12: {aliases: directcompute, hint: "install assay-d3d12, or run `packaging/bootstrap build`"}
  metal: {hint: "it needs a plugin for Apple's GPUs, which assay does not bundle"}

solutions:
  openblas: {backends: cpu, workloads: gemm, hint: "install assay-openblas, or build assay with libopenblas-dev"}
  onednn:
    backends: cpu
    workloads: [gemm, conv2d, rmsnorm, softmax, swiglu]
    hint: "install assay-onednn, or build assay with libdnnl-dev"
  cublas: {backends: cuda, workloads: [gemm, grouped_gemm], hint: "install assay-cublas, or build assay with the CUDA Toolkit"}
  cub: {backends: cuda, workloads: reduction, hint: "install assay-cuda, or build assay with the CUDA Toolkit"}
  cudnn: {backends: cuda, workloads: [conv2d, attention, rmsnorm, softmax, swiglu], hint: "install assay-cudnn, or build assay with cuDNN 9"}
  cutlass: {backends: cuda, workloads: [gemm, conv2d], hint: "install assay-cutlass, or build assay with the CUDA Toolkit after packaging/install-cutlass"}
  clblast: {backends: opencl, workloads: [gemm, bandwidth, reduction], hint: "install assay-clblast, or build assay with libclblast-dev"}

# These take seconds to start, so they run only where a suite or a flag names them.
on_request: [torch, torch_compile]

# What measures each ceiling: the best rate of the entry's cases. The host chooses BYTES, the least
# that the tensors are to hold. A device that lacks a unit skips that case.
probes:
  cache_bytes: {workload: bandwidth, solutions: [tuned, portable], params: {op: dot, n: BYTES / 8}}
  # Only `explain` runs these two.
  launch_ns: {workload: launch}
  streaming_gbps:
    workload: bandwidth
    params: [{op: [copy, dot], n: "ceil_div(BYTES, 8)"}, {op: triad, n: "ceil_div(BYTES, 12)"}]
  # A core may read and write at once, each at a rate of its own, so no one mix is always the fastest.
  peak_gbps: {workload: bandwidth, params: {op: [copy, triad, dot], n: BYTES / 8}}
  # The short cases fit into one time slice of a busy processor.
  peak_gflops_f32:
    workload: peak
    params:
      - {dtype: f32, unit: [vector, matrix]}
      - {dtype: f32, n: "first_known(device.compute_units, 4) * 12Ki"}
  peak_gflops_f64:
    workload: peak
    params:
      - {dtype: f64, unit: [vector, matrix]}
      - {dtype: f64, n: "first_known(device.compute_units, 4) * 6Ki"}
  peak_gflops_f16: {workload: peak, params: {dtype: f16, unit: [vector, matrix]}}
  peak_gflops_bf16:
    workload: peak
    params:
      - {dtype: bf16, unit: [vector, matrix]}
      - {dtype: bf16, unit: matrix, steps: 512, n: "first_known(device.compute_units, 4) * 16"}
  peak_gflops_tf32: {workload: peak, params: {dtype: tf32}}
  peak_gflops_i8:
    workload: peak
    params:
      - {dtype: i8}
      - {dtype: i8, steps: 256, n: "first_known(device.compute_units, 4) * 16"}
  peak_gflops_i4: {workload: peak, params: {dtype: i4}}
  peak_gflops_f8e4m3: {workload: peak, params: {dtype: f8e4m3}}
  peak_gflops_f8e5m2: {workload: peak, params: {dtype: f8e5m2}}
  peak_gflops_f4e2m1: {workload: peak, params: {dtype: f4e2m1}}

# What `top` and `load` run. A library may sum in another order each time, so a deterministic load
# prefers assay's own solutions.
load:
  workloads: [gemm, conv2d, attention, bandwidth, elementwise, reduction]
  solutions: [cublas, cudnn, cub, tuned, portable]
  repeatable_solutions: [tuned, portable]

# What `plugin check` would rather have a backend do while it tests its sync and its timers.
busy_work: [vector_add]

# `doctor` warns of these, unless they are 0.
spoiling_variables:
  CUDA_LAUNCH_BLOCKING: {hint: "makes every launch wait"}
  HIP_LAUNCH_BLOCKING: {hint: "makes every launch wait"}
  AMD_SERIALIZE_KERNEL: {hint: "makes every launch wait"}
  CUDA_FORCE_PTX_JIT: {hint: "has the driver pass over a library's tuned kernels"}
  ASSAY_OPENBLAS_CORETYPE: {hint: "may restrict OpenBLAS to a slower kernel"}
  ASSAY_ONEDNN_MAX_CPU_ISA: {hint: "may restrict oneDNN to slower instructions"}
  CLBLAST_BUILD_OPTIONS: {hint: "changes how CLBlast's kernels are compiled"}
  ASSAY_VULKAN_VALIDATE: {hint: "has the validation layers check every Vulkan command"}
  VK_INSTANCE_LAYERS: {hint: "puts layers between assay and the Vulkan driver"}
  VK_LOADER_LAYERS_ENABLE: {hint: "puts layers between assay and the Vulkan driver"}
  VKD3D_CONFIG: {hint: "may turn on the debugging of Direct3D under vkd3d"}
  LD_PRELOAD: {hint: "puts other code into every worker"}
  MALLOC_PERTURB_: {hint: "slows every allocation"}
