cmake_minimum_required(VERSION 3.22)
project(@NAME@ VERSION 0.1.0 LANGUAGES @LANGUAGE@)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or RelWithDebInfo" FORCE)
endif()

# To use another installation of assay, pass -DCMAKE_PREFIX_PATH=ITS_PREFIX.
find_package(assay REQUIRED HINTS "@PREFIX@")
assay_add_plugin(@NAME@ SOURCES @SOURCE@)
install(TARGETS @NAME@_plugin LIBRARY DESTINATION lib/assay/plugins)

assay_add_package(SUMMARY "The @ROLE@ @NAME@ for assay" CONTACT "Your Name <you@example.com>")
