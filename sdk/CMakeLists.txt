add_library(assay_sdk INTERFACE)
add_library(assay::sdk ALIAS assay_sdk)
target_include_directories(assay_sdk INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_compile_features(assay_sdk INTERFACE c_std_11 cxx_std_20)
target_link_libraries(assay_sdk INTERFACE ${CMAKE_DL_LIBS})

include(cmake/AssayPlugin.cmake)
