# Building, loading and calling a user's host code: for the plugins that serve a suite's own kernels
# and its own workloads. Their code includes "native_code/NAME.hpp".
find_library(FFI_LIBRARY NAMES libffi_pic.a ffi REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(assay_native_code STATIC ${sources})
target_include_directories(assay_native_code PUBLIC ..)
target_link_libraries(assay_native_code PUBLIC assay_common ${FFI_LIBRARY} ${CMAKE_DL_LIBS}
  PRIVATE gpu_occupancy)
