# A plugin exports its entry point alone, so the libraries that plugins share hide their symbols too.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
link_libraries(assay_common)

assay_add_folders(*/*)

# Plugins share precompiled headers: one set for those that ask for -O3, and one for the rest.
file(CONFIGURE OUTPUT headers.cpp CONTENT "")
foreach(target plugin_headers plugin_headers_o3)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/headers.cpp")
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <cmath> <functional> <map> <memory> <mutex> <optional> <span>
    <assay/host.hpp> <assay/schema.hpp>)
endforeach()
target_precompile_headers(plugin_headers PRIVATE <chrono> <filesystem> <fmt/format.h>)
target_compile_options(plugin_headers_o3 PRIVATE -O3)

function(reuse_plugin_headers target)
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "MODULE|STATIC")
    return()
  endif()
  get_target_property(options ${target} COMPILE_OPTIONS)
  if("-O3" IN_LIST options)
    target_precompile_headers(${target} REUSE_FROM plugin_headers_o3)
  else()
    target_precompile_headers(${target} REUSE_FROM plugin_headers)
  endif()

  # A source with options of its own may not match them.
  get_target_property(sources ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}")
    get_source_file_property(options "${source}" TARGET_DIRECTORY ${target} COMPILE_OPTIONS)
    if(options)
      set_source_files_properties("${source}" TARGET_DIRECTORY ${target}
        PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endfunction()

get_directory_property(folders SUBDIRECTORIES)
foreach(folder IN LISTS folders)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    reuse_plugin_headers(${target})
  endforeach()
endforeach()
