find_package(OpenMP COMPONENTS CXX)
assay_needs(OpenMP_CXX_FOUND "OpenMP")

assay_add_plugin(openmp
  SOURCES openmp.cpp
  LIBRARIES OpenMP::OpenMP_CXX
  FOLDER "${PROJECT_BINARY_DIR}/tests/benchmarks/plugins")
target_compile_options(openmp_plugin PRIVATE -O3 -march=native)
