if(NOT TARGET cuda_plugin OR NOT ASSAY_CUPTI_HEADERS)
  return()
endif()

add_executable(gpu_targets gpu_targets.cpp)
target_link_libraries(gpu_targets PRIVATE test_program cuda_toolkit fmt::fmt)
target_compile_options(gpu_targets PRIVATE -O0)
set_target_properties(gpu_targets PROPERTIES RUNTIME_OUTPUT_DIRECTORY ../programs)
