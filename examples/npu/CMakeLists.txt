cmake_minimum_required(VERSION 3.22)
project(npu VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or RelWithDebInfo" FORCE)
endif()

# To use another installation of assay, pass -DCMAKE_PREFIX_PATH=ITS_PREFIX.
find_package(assay REQUIRED)

# The plugins include the driver's header. They do not link its library, but open it on first use.
include_directories(driver)
assay_add_plugin(npu SOURCES backend.cpp)
assay_add_plugin(npu_solutions SOURCES solution.cpp)
assay_add_plugin(npu_sensors SOURCES sensors.cpp)
set(plugins npu_plugin npu_solutions_plugin npu_sensors_plugin)
install(TARGETS ${plugins} LIBRARY DESTINATION lib/assay/plugins)
assay_add_suites(suites/npu.yaml)

# The stand-in driver. Remove this block once your own is installed where the loader finds it.
# It lies in a folder of its own, as assay takes each library beside the plugins for one more.
find_package(Threads REQUIRED)
add_library(npu_driver MODULE driver/driver.c)
target_link_libraries(npu_driver PRIVATE Threads::Threads)
set_target_properties(npu_driver PROPERTIES C_STANDARD 11 LIBRARY_OUTPUT_DIRECTORY npu)
set_target_properties(${plugins} PROPERTIES INSTALL_RPATH "$ORIGIN/npu" BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS npu_driver LIBRARY DESTINATION lib/assay/plugins/npu)

assay_add_package(SUMMARY "The device npu for assay" CONTACT "Your Name <you@example.com>")
