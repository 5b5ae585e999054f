# What find_package(assay) reads. It lies in PREFIX/lib/cmake/assay, wherever PREFIX has been moved.
# Links are resolved first, as CMake may find /usr/lib by the name /lib.
get_filename_component(ASSAY_INCLUDE_FOLDER "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(ASSAY_INCLUDE_FOLDER "${ASSAY_INCLUDE_FOLDER}/../../../include" ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/AssaySdk.cmake")
