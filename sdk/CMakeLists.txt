set(ASSAY_INCLUDE_FOLDER "${CMAKE_CURRENT_SOURCE_DIR}/include")
include(cmake/AssaySdk.cmake)

# Within another project, nothing of ours is installed or packaged.
if(NOT CMAKE_PROJECT_NAME STREQUAL "assay")
  return()
endif()

# The build folder is a prefix too: it gets what an installation has, in the same places.
set(package "${PROJECT_BINARY_DIR}/lib/cmake/assay")
foreach(file assayConfig.cmake AssaySdk.cmake AssayPlugin.cmake plugin.map)
  configure_file(cmake/${file} "${package}/${file}" COPYONLY)
endforeach()
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${package}/assayConfigVersion.cmake"
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
configure_file(cmake/assay.pc.in "${PROJECT_BINARY_DIR}/lib/pkgconfig/assay.pc" @ONLY)

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
file(CREATE_LINK "${ASSAY_INCLUDE_FOLDER}/assay" "${PROJECT_BINARY_DIR}/include/assay" SYMBOLIC)

file(GLOB_RECURSE templates CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" templates/*)
foreach(file IN LISTS templates)
  configure_file("${file}" "${ASSAY_DATA_FOLDER}/${file}" COPYONLY)
endforeach()

# The template of a device is the example, with its name left open. device-c has its sources in C.
set(example "${PROJECT_SOURCE_DIR}/examples/npu")
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${example}" "${example}/*")
list(FILTER files EXCLUDE REGEX "^build/")
foreach(file IN LISTS files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${example}/${file}")
  file(READ "${example}/${file}" text)
  string(REGEX REPLACE "([^a-z]|lib)npu" "\\1\@NAME\@" text "${text}")
  string(REPLACE npu "\@NAME\@" name "${file}")
  if(file MATCHES "pp$")
    file(WRITE "${ASSAY_DATA_FOLDER}/templates/device-cpp/${name}" "${text}")
    continue()
  endif()
  string(REPLACE ".cpp" ".\@EXTENSION\@" text "${text}")
  string(REPLACE "LANGUAGES C CXX" "LANGUAGES \@LANGUAGES\@" text "${text}")
  string(REPLACE "(assay REQUIRED)" "(assay REQUIRED HINTS \"\@PREFIX\@\")" text "${text}")
  file(WRITE "${ASSAY_DATA_FOLDER}/templates/device/${name}" "${text}")
endforeach()

install(DIRECTORY include/assay DESTINATION include COMPONENT dev)
install(DIRECTORY "${package}" DESTINATION lib/cmake COMPONENT dev)
install(FILES "${PROJECT_BINARY_DIR}/lib/pkgconfig/assay.pc" DESTINATION lib/pkgconfig COMPONENT dev)
install(DIRECTORY "${ASSAY_DATA_FOLDER}/templates" DESTINATION share/assay COMPONENT dev)
