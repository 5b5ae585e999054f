if(NOT TARGET cublas_plugin)
  return()
endif()

file(STRINGS "${ASSAY_CUBLAS_HEADERS}/cublas_api.h" major REGEX "^#define CUBLAS_VER_MAJOR")
string(REGEX MATCH "[0-9]+" major "${major}")
assay_add_stand_in(mock_cublas libcublasLt.so.${major} mock_cublas.cpp)
target_include_directories(mock_cublas SYSTEM PRIVATE "${ASSAY_CUBLAS_HEADERS}")

assay_add_test(cublas SOURCES cublas_test.cpp "${PROJECT_SOURCE_DIR}/plugins/solutions/cublas/lt.cpp"
  LIBRARIES test_rig cuda_toolkit PLUGINS cuda cublas gemm)
target_include_directories(cublas_test SYSTEM PRIVATE "${ASSAY_CUBLAS_HEADERS}")
add_dependencies(cublas_test mock_driver mock_cublas)
