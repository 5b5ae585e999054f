pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.1)

# Apart, for other backends whose device may be the CPU, and for tests with folders of their own.
add_library(cpu_limits STATIC limits.cpp)
target_include_directories(cpu_limits INTERFACE ..)
target_link_libraries(cpu_limits PUBLIC sysfs)

assay_add_plugin(cpu
  SOURCES affinity.cpp counters.cpp cpu.cpp event_group.cpp evict.cpp pages.cpp perf_events.cpp
    processor.cpp thread_pool.cpp wait_counter.cpp
  LIBRARIES cpu_limits PkgConfig::hwloc Threads::Threads)
