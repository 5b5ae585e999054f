"""Workloads and solutions that are PyTorch modules, in the form of KernelBench's files."""
