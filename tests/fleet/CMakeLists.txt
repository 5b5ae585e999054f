foreach(launcher IN ITEMS slurm mpi open-mpi upkeep links)
  add_test(NAME Fleet.${launcher} COMMAND "${PROJECT_SOURCE_DIR}/tests/support/isolated"
    "${CMAKE_CURRENT_SOURCE_DIR}/${launcher}" "${PROJECT_BINARY_DIR}")
  set_tests_properties(Fleet.${launcher} PROPERTIES TIMEOUT 300)
endforeach()
# They compare links with each other. Beside another test, a rank waits a time slice for each message.
set_tests_properties(Fleet.links Fleet.slurm PROPERTIES RUN_SERIAL ON)
