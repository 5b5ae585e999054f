pkg_check_modules(openblas openblas>=0.3.9)
assay_needs(openblas_FOUND "OpenBLAS's headers (libopenblas-dev)")

assay_add_plugin(openblas SOURCES openblas.cpp)
target_include_directories(openblas_plugin SYSTEM PRIVATE ${openblas_INCLUDE_DIRS})
