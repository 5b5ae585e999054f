assay_add_test(memory SOURCES memory_test.cpp LIBRARIES test_lavapipe test_rig
  PLUGINS cpu memory_test tuned)
set(backends "\"cpu\"")
foreach(pair IN ITEMS "opencl;portable" "wgpu;portable_shaders" "vulkan;portable_shaders"
                      "d3d12;portable_shaders")
  list(GET pair 0 backend)
  list(GET pair 1 solution)
  if(TARGET ${backend}_test)
    add_dependencies(memory_test ${backend}_plugin ${solution}_plugin)
    string(APPEND backends ", \"${backend}\"")
  endif()
endforeach()
target_compile_definitions(memory_test PRIVATE "BUILT_BACKENDS=${backends}")
