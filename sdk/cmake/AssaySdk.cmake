# The target assay::sdk, for the headers in ASSAY_INCLUDE_FOLDER, and assay_add_plugin(). They are
# the same whether the SDK is installed or part of the build.
if(NOT TARGET assay::sdk)
  add_library(assay::sdk INTERFACE IMPORTED GLOBAL)
  set_target_properties(assay::sdk PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${ASSAY_INCLUDE_FOLDER}"
    INTERFACE_COMPILE_FEATURES "c_std_11;cxx_std_20"
    INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}"
    SYSTEM OFF)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/AssayPlugin.cmake")
