assay_add_plugin(conv2d
  SOURCES bound.cpp conv2d.cpp geometry.cpp reference.cpp
  LIBRARIES workload_checking)
target_compile_options(conv2d_plugin PRIVATE -O3)
