find_package(Boost 1.74 CONFIG REQUIRED)

# All of the program but main(), so that tests can link its parts.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(assay_host STATIC ${sources})
target_include_directories(assay_host PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_definitions(assay_host PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(assay_host
  PUBLIC assay::sdk
  PRIVATE Boost::headers fmt::fmt Threads::Threads)

# These go over every byte of every tensor.
set_source_files_properties(verify/guarded_tensor.cpp verify/inspection.cpp
  PROPERTIES COMPILE_OPTIONS -O3)
