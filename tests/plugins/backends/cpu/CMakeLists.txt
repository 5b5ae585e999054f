assay_add_test(cpu_backend
  SOURCES counters_test.cpp device_test.cpp limits_test.cpp
    "${PROJECT_SOURCE_DIR}/plugins/backends/cpu/perf_events.cpp"
  LIBRARIES cpu_limits test_rig
  PLUGINS cpu tuned vector_add)
