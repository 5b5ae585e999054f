pkg_check_modules(openblas openblas>=0.3.9)
assay_needs(openblas_FOUND "OpenBLAS's headers (libopenblas-dev)")

assay_add_plugin(openblas SOURCES kernel_choice.cpp openblas.cpp LIBRARIES workload_params)
target_include_directories(openblas_plugin SYSTEM PRIVATE ${openblas_INCLUDE_DIRS})
