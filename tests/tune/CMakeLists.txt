assay_add_test(tune
  SOURCES import_test.cpp replay_test.cpp search_test.cpp sizes_test.cpp winners_test.cpp
  LIBRARIES test_program
  PLUGINS cpu gemm vector_add own_kernel own_workload table json t4 winners t1 gemm_calls toy
    observers)
