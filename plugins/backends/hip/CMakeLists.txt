# It declares the calls that it makes, so it builds without ROCm and serves every version of it.
assay_add_plugin(hip SOURCES hip.cpp runtime.cpp LIBRARIES cuda_family sysfs)
