find_package(Boost 1.74 CONFIG REQUIRED GLOBAL)
find_package(CLI11 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(ZLIB REQUIRED)
set(CURSES_NEED_WIDE TRUE)
find_package(Curses REQUIRED)
find_path(TOML_INCLUDE_FOLDER toml++/toml.h REQUIRED)
# The archive, where there is one: the shared library's name differs between distributions.
find_library(YAML_CPP_LIBRARY NAMES libyaml-cpp.a yaml-cpp REQUIRED)

# All of the program but main(), so that tests can link its parts.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp system/linux/*.cpp)
add_library(assay_host STATIC ${sources})
target_compile_definitions(assay_host
  PUBLIC ASSAY_VERSION="${PROJECT_VERSION}"
  PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(assay_host
  PUBLIC assay_common Boost::headers
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads Eigen3::Eigen ZLIB::ZLIB
    ${YAML_CPP_LIBRARY} ${CURSES_LIBRARIES})
target_precompile_headers(assay_host PRIVATE ${ASSAY_COMMON_HEADERS})
if(ASSAY_SANITIZE)
  # Clang instantiates their templates once. A higher layer's names could clash with a lower one's.
  target_precompile_headers(assay_host PRIVATE
    <fmt/format.h> <assay/error.hpp> <assay/text.hpp> <host/system/record.hpp>)
endif()

set_target_properties(assay_host PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  file(RELATIVE_PATH relative "${CMAKE_CURRENT_SOURCE_DIR}" "${source}")
  string(REGEX MATCH "^[^/]+" layer "${relative}")
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${layer})
endforeach()

# Workers need these and no more of their layer, whose yaml-cpp cannot be linked into a library.
set_source_files_properties(suite/diagnostics.cpp suite/expression.cpp suite/quantity.cpp
  suite/yaml_lint.cpp PROPERTIES UNITY_GROUP expression)

# These go over every byte of every tensor.
set_source_files_properties(verify/digest.cpp verify/guarded_tensor.cpp verify/inspection.cpp
  PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)

# Unoptimised, Eigen is a hundred times slower.
set_source_files_properties(tune/gaussian_process.cpp
  PROPERTIES COMPILE_OPTIONS "-O2;-DEIGEN_NO_DEBUG" SKIP_PRECOMPILE_HEADERS ON)

# Runs of different builds are compared by its times.
set_source_files_properties(worker/reference_kernel.cpp
  PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

add_executable(assay main.cpp)
target_link_libraries(assay PRIVATE assay_host)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# The workers' half of the program, for the runtimes of runtime.h to load.
add_library(assay_worker MODULE runtime_main.cpp)
target_link_libraries(assay_worker PRIVATE assay_host)
target_link_options(assay_worker PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/runtime.map" LINKER:--as-needed)
set_target_properties(assay_worker PROPERTIES PREFIX "" OUTPUT_NAME worker
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/assay")
install(TARGETS assay_worker DESTINATION lib/assay)

configure_file(../plugins/catalogue.yaml "${ASSAY_DATA_FOLDER}/catalogue.yaml" COPYONLY)
file(GLOB suites CONFIGURE_DEPENDS ../suites/*.yaml)
foreach(suite IN LISTS suites)
  get_filename_component(name "${suite}" NAME)
  configure_file("${suite}" "${ASSAY_DATA_FOLDER}/suites/${name}" COPYONLY)
endforeach()
