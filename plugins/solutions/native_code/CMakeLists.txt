# Building, loading and calling a user's host code: for the plugins that serve a suite's own kernels
# and its own workloads. Their code includes "native_code/NAME.hpp".
add_library(assay_native_code STATIC
  arguments.cpp build.cpp includes.cpp module.cpp sources.cpp toolchain.cpp)
target_include_directories(assay_native_code PUBLIC ..)
target_link_libraries(assay_native_code PUBLIC assay::sdk fmt::fmt ${CMAKE_DL_LIBS})
