# Apart, so that tests can tell it the time.
add_library(processor_watch STATIC
  contention.cpp cpufreq.cpp family.cpp rapl.cpp thermal.cpp watch.cpp)
target_link_libraries(processor_watch PUBLIC sensing)

assay_add_plugin(processor SOURCES plugin.cpp LIBRARIES processor_watch)
