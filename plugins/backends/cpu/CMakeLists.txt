pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.1)

# Apart, for other backends whose device may be the CPU, and for tests with folders of their own.
add_library(cpu_limits OBJECT limits.cpp)
target_include_directories(cpu_limits INTERFACE ..)

assay_add_plugin(cpu
  SOURCES affinity.cpp counting.cpp cpu.cpp event_group.cpp evict.cpp pages.cpp perf_events.cpp
    processor.cpp thread_pool.cpp
  LIBRARIES cpu_limits PkgConfig::hwloc Threads::Threads)
