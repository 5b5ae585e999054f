assay_add_test(cli
  SOURCES commands_test.cpp comparing_test.cpp doctor_test.cpp faults_test.cpp measuring_test.cpp monitoring_test.cpp
    profiles_test.cpp reporting_test.cpp top_test.cpp tuning_test.cpp
  LIBRARIES test_program
  PLUGINS cpu vector_add bandwidth elementwise reduction gemm conv2d attention tuned own_kernel
    processor table json csv markdown junit gbench prometheus html
    misbehaving toy quicker_toy observers plain_c crashes future incomplete)
target_compile_definitions(cli_test PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
