set(backends "")
foreach(backend wgpu vulkan d3d12)
  if(TARGET ${backend}_test)  # It is absent where the backend cannot run.
    list(APPEND backends ${backend})
  endif()
endforeach()
if(NOT backends)
  return()
endif()

assay_add_test(portable_shaders SOURCES solutions_test.cpp LIBRARIES test_lavapipe test_rig
  PLUGINS attention bandwidth conv2d copy elementwise gemm latency launch peak reduction transfer
          transformer vector_add portable_shaders ${backends})
list(JOIN backends "\", \"" listed)
target_compile_definitions(portable_shaders_test PRIVATE "BUILT_BACKENDS=\"${listed}\"")
