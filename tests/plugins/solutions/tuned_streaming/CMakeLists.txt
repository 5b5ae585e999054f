assay_add_test(tuned_streaming
  SOURCES tuned_streaming_test.cpp "${PROJECT_SOURCE_DIR}/plugins/solutions/tuned/cache_size.cpp"
  LIBRARIES test_rig
  PLUGINS bandwidth copy cpu elementwise latency launch peak reduction transfer tuned vector_add)
