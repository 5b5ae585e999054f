assay_add_test(cli
  SOURCES caution_test.cpp commands_test.cpp comparing_test.cpp doctor_test.cpp faults_test.cpp measuring_test.cpp monitoring_test.cpp
    fleet_report_test.cpp inputs_test.cpp node_test.cpp profiles_test.cpp resume_test.cpp reporting_test.cpp
    revision_test.cpp rounds_test.cpp stored_test.cpp top_test.cpp totals_test.cpp tuning_test.cpp
  LIBRARIES test_program
  PLUGINS cpu vector_add bandwidth elementwise reduction gemm conv2d attention tuned own_kernel
    own_workload transfer latency launch peak memory_test copy portable collectives mpi nccl
    amdgpu nvml processor table json csv markdown junit gbench prometheus html t4 winners t1 gemm_calls
    misbehaving toy quicker_toy observers plain_c
    crashes crashes_loading hangs_loading future incomplete dependent)
if(TARGET openmp_plugin)
  add_dependencies(cli_test openmp_plugin)
endif()
target_compile_definitions(cli_test PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

add_test(NAME Disks.ThatAreFullOrReadOnlyLoseNothingThatWasMeasured
  COMMAND "${PROJECT_SOURCE_DIR}/tests/support/isolated" "${CMAKE_CURRENT_SOURCE_DIR}/disks"
    "${PROJECT_BINARY_DIR}")
set_tests_properties(Disks.ThatAreFullOrReadOnlyLoseNothingThatWasMeasured PROPERTIES LABELS cli)
