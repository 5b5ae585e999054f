assay_add_test(own_kernel
  SOURCES devices_test.cpp host_code_test.cpp keys_test.cpp
  LIBRARIES test_program
  PLUGINS own_kernel cpu gemm vector_add json)
foreach(part opencl_plugin wgpu_plugin cuda_plugin mock_driver)
  if(TARGET ${part})
    add_dependencies(own_kernel_test ${part})
  endif()
endforeach()
foreach(backend opencl wgpu cuda)
  if(TARGET ${backend}_plugin)
    string(TOUPPER ${backend} name)
    target_compile_definitions(own_kernel_test PRIVATE HAS_${name})
  endif()
endforeach()
