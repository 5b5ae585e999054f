if(NOT TARGET opencl_plugin)
  return()
endif()

find_file(OCLGRIND_ICD liboclgrind-rt-icd.so PATHS /usr/lib /usr/local/lib PATH_SUFFIXES oclgrind)

set(plugins portable opencl
  attention bandwidth conv2d elementwise gemm latency launch memory_test peak reduction transformer
  vector_add)
assay_add_test(portable SOURCES portable_test.cpp scaled_product_test.cpp transformer_test.cpp
  LIBRARIES test_rig PLUGINS ${plugins})
foreach(backend IN ITEMS cuda hip)
  if(TARGET ${backend}_plugin)
    add_dependencies(portable_test ${backend}_plugin)
    string(APPEND more_backends ", \"${backend}\"")
  endif()
endforeach()
target_compile_definitions(portable_test PRIVATE "BUILT_BACKENDS=\"opencl\"${more_backends}")

# A program of its own, as the ICD loader chooses its drivers once for a process.
assay_add_test(oclgrind SOURCES oclgrind_test.cpp LIBRARIES test_rig PLUGINS ${plugins})
target_compile_definitions(oclgrind_test PRIVATE OCLGRIND_ICD="${OCLGRIND_ICD}")
