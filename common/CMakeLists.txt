# What the host and the bundled plugins share, and the SDK does not promise.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(assay_common STATIC ${sources})
set_target_properties(assay_common PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(assay_common PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(assay_common PUBLIC assay::sdk fmt::fmt)
