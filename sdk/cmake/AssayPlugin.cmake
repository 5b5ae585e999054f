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

# assay_add_suites(FILE...)
#
# Puts suites, and the files that they name, into the folder `suites` beside the plugins, as built
# and as installed. assay then lists them, and finds each NAME.yaml by its NAME. Each file keeps
# its path from the first one's folder.
function(assay_add_suites)
  set(folder "${ASSAY_PLUGIN_FOLDER}")
  if(NOT folder)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  cmake_path(ABSOLUTE_PATH ARGV0 NORMALIZE OUTPUT_VARIABLE first)
  cmake_path(GET first PARENT_PATH base)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${base}" OUTPUT_VARIABLE name)
    if(name MATCHES "^\\.\\./")
      message(FATAL_ERROR "assay_add_suites: ${file} is outside ${base}, the first suite's folder")
    endif()
    configure_file("${file}" "${folder}/suites/${name}" COPYONLY)
    cmake_path(GET name PARENT_PATH below)
    install(FILES "${file}" DESTINATION "lib/assay/plugins/suites/${below}")
  endforeach()
endfunction()

# assay_add_package(SUMMARY text CONTACT text)
#
# Adds the target `package`, which packs all that the project installs: as an archive to unpack in
# assay's prefix, and as a .deb where Debian's tools are installed. Call it last.
function(assay_add_package)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "SUMMARY;CONTACT" "")
  string(REPLACE "_" "-" CPACK_PACKAGE_NAME "assay-plugin-${PROJECT_NAME}")
  set(CPACK_PACKAGE_CONTACT "${arg_CONTACT}")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${arg_SUMMARY}")
  set(CPACK_PACKAGE_DESCRIPTION "A plugin for assay, a benchmark framework for compute devices.")
  set(CPACK_INCLUDE_TOPLEVEL_DIRECTORY OFF)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_GENERATOR TGZ)
  find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
  find_program(FILE_PROGRAM file)
  if(DPKG_SHLIBDEPS AND FILE_PROGRAM)
    list(APPEND CPACK_GENERATOR DEB)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    list(PREPEND CPACK_DEBIAN_PACKAGE_DEPENDS assay)
    list(JOIN CPACK_DEBIAN_PACKAGE_DEPENDS ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  endif()
  include(CPack)
endfunction()
