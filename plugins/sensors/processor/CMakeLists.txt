# Apart, so that tests can tell it the time.
add_library(processor_sensors STATIC
  contention.cpp cpufreq.cpp cpus.cpp process_tree.cpp rapl.cpp thermal.cpp processor_sensors.cpp)
target_link_libraries(processor_sensors PUBLIC polling)

assay_add_plugin(processor SOURCES plugin.cpp LIBRARIES processor_sensors)
