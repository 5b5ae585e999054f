assay_add_test(host
  SOURCES analysis_test.cpp ceiling_probes_test.cpp fleet_test.cpp importing_test.cpp judging_test.cpp links_test.cpp measure_test.cpp plan_test.cpp readings_test.cpp
    roofline_test.cpp storage_test.cpp suite_test.cpp system_test.cpp timers_test.cpp
  LIBRARIES test_program
  PLUGINS cpu)
