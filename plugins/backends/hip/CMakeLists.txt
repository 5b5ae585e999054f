# It declares the calls that it makes, so it builds without ROCm and serves every version of it.
assay_add_plugin(hip SOURCES hip.cpp inspect.cpp runtime.cpp
  LIBRARIES cuda_family nlohmann_json::nlohmann_json sysfs)
