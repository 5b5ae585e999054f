assay_add_plugin(own_kernel
  SOURCES device_kernel.cpp own_kernel.cpp recipe.cpp
  LIBRARIES assay_native_code)
