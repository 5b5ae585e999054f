"""The solutions `torch` and `torch_compile` of the bundled workloads."""
