if(NOT TARGET cub_plugin)
  return()
endif()

assay_add_test(cub SOURCES cub_test.cpp "${PROJECT_SOURCE_DIR}/plugins/solutions/cub/errors.cpp"
  LIBRARIES test_rig cuda_toolkit PLUGINS cuda cub reduction)
add_dependencies(cub_test mock_driver)
