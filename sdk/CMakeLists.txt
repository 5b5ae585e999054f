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

install(DIRECTORY include/assay DESTINATION include COMPONENT dev)
install(DIRECTORY "${package}" DESTINATION lib/cmake COMPONENT dev)
install(FILES "${PROJECT_BINARY_DIR}/lib/pkgconfig/assay.pc" DESTINATION lib/pkgconfig COMPONENT dev)
install(DIRECTORY templates DESTINATION share/assay COMPONENT dev)
