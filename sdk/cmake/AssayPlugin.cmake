# assay_add_plugin(NAME SOURCES file... [LIBRARIES target...] [VERSION version] [FOLDER path])
#
# Builds NAME.so, which exports the entry point alone, into FOLDER (by default
# ASSAY_PLUGIN_FOLDER, or else the current build folder). Its target is NAME_plugin.
function(assay_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "VERSION;FOLDER" "SOURCES;LIBRARIES")
  if(NOT arg_VERSION)
    set(arg_VERSION "${PROJECT_VERSION}")
  endif()
  if(NOT arg_FOLDER)
    set(arg_FOLDER "${ASSAY_PLUGIN_FOLDER}")
  endif()

  set(target ${name}_plugin)
  add_library(${target} MODULE ${arg_SOURCES})
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY "${arg_FOLDER}"
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
  target_compile_definitions(${target} PRIVATE
    ASSAY_PLUGIN_NAME="${name}" ASSAY_PLUGIN_VERSION="${arg_VERSION}")
  target_link_libraries(${target} PRIVATE assay::sdk ${arg_LIBRARIES})
  target_link_options(${target} PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map")
endfunction()

# assay_embed(TARGET NAME FILE)
#
# Lets TARGET's code write `#include "NAME.inc"` where it wants FILE's text as a string literal.
function(assay_embed target name file)
  get_filename_component(file "${file}" ABSOLUTE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" text)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded")
  file(CONFIGURE OUTPUT "${folder}/${name}.inc" CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
