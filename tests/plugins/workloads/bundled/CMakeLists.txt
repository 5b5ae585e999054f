assay_add_test(workloads
  SOURCES checker.cpp gemm_test.cpp layers_test.cpp microbenchmarks_test.cpp streaming_test.cpp transformer_test.cpp
    quantised_test.cpp
  LIBRARIES test_rig
  PLUGINS attention bandwidth conv2d elementwise gemm latency launch peak reduction transfer
    transformer vector_add)
