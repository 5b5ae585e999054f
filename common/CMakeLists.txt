# What the host and the bundled plugins share, and the SDK does not promise.

# The archive, where there is one: the shared library's name differs between distributions.
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)
find_path(XXHASH_INCLUDE_FOLDER xxhash.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp linux/*.cpp)
add_library(assay_common STATIC ${sources})
set_target_properties(assay_common PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(assay_common PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(assay_common PUBLIC assay::sdk fmt::fmt PRIVATE ${UTF8PROC_LIBRARY})

# An object of its own, so that only the plugins that call it carry Unicode's tables.
set_source_files_properties(unicode.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The SDK's larger functions are compiled here, once. Among them are the loops that make and read
# tensors.
target_compile_definitions(assay_common PUBLIC ASSAY_LINKS_SDK_LIBRARY)
set_source_files_properties(sdk_library.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_link_libraries(assay_common PRIVATE nlohmann_json::nlohmann_json)
# An object of its own, so that only the plugins that write JSON link nlohmann's code.
set_source_files_properties(json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
