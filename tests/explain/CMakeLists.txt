assay_add_test(explain SOURCES bottleneck_test.cpp explain_test.cpp
  LIBRARIES test_program
  PLUGINS cpu own_kernel vector_add bandwidth launch peak tuned json table)

if(TARGET cuda_plugin)
  assay_add_test(explain_gpu SOURCES gpu_test.cpp
    LIBRARIES test_program cuda_toolkit gpu_occupancy
    PLUGINS cuda hip own_kernel portable vector_add json)
  add_dependencies(explain_gpu_test mock_driver)
endif()
