cmake_minimum_required(VERSION 3.22)
project(@NAME@ VERSION 0.1.0 LANGUAGES @LANGUAGE@)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or RelWithDebInfo" FORCE)
endif()

# To use another installation of assay, pass -DCMAKE_PREFIX_PATH=ITS_PREFIX.
find_package(assay REQUIRED HINTS "@PREFIX@")
assay_add_plugin(@NAME@ SOURCES @SOURCE@)
install(TARGETS @NAME@_plugin LIBRARY DESTINATION lib/assay/plugins)

# Packages: an archive to unpack in assay's prefix, and a .deb where Debian's tools are there.
string(REPLACE "_" "-" CPACK_PACKAGE_NAME "assay-plugin-${PROJECT_NAME}")
set(CPACK_PACKAGE_CONTACT "Your Name <you@example.com>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "The @ROLE@ @NAME@ for assay")
set(CPACK_PACKAGE_DESCRIPTION "A plugin for assay, a benchmark framework for compute devices.")
set(CPACK_INCLUDE_TOPLEVEL_DIRECTORY OFF)
set(CPACK_STRIP_FILES ON)
set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
find_program(FILE_PROGRAM file)
if(DPKG_SHLIBDEPS AND FILE_PROGRAM)
  list(APPEND CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS assay)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
include(CPack)
