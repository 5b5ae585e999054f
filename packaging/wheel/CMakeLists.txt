# What pip builds. It has the product built in a folder of its own, and puts a whole installation
# inside the Python package.
cmake_minimum_required(VERSION 3.25)
project(assay_wheel NONE)

get_filename_component(source ../.. ABSOLUTE)
set(ASSAY_BUILD "build/wheel" CACHE STRING "The product's build folder. What is already built there is used")
get_filename_component(build "${ASSAY_BUILD}" ABSOLUTE BASE_DIR "${source}")

# A folder that `cmake --preset` made keeps its own settings and tools. Otherwise these are the ones
# that pip found or brought, and it brings them to a new place each time.
if(NOT EXISTS "${build}/CMakeCache.txt" OR ASSAY_BUILD STREQUAL "build/wheel")
  execute_process(COMMAND "${source}/packaging/install-wgpu")
  execute_process(COMMAND "${source}/packaging/install-shaderc")
  execute_process(COMMAND "${source}/packaging/install-cutlass")
  execute_process(RESULT_VARIABLE failed COMMAND "${CMAKE_COMMAND}" --fresh -S "${source}" -B "${build}"
    -G "${CMAKE_GENERATOR}" "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" -DCMAKE_BUILD_TYPE=Release)
  if(failed)
    file(STRINGS "${source}/packaging/packages/build.txt" packages REGEX "^[^#]")
    list(JOIN packages " " packages)
    message(FATAL_ERROR
      "pip compiles assay from source, and something that this needs is missing: see the error above. "
      "On Debian or Ubuntu, run this and try again:\n"
      "  sudo apt-get install --no-install-recommends ${packages}\n"
      "Elsewhere, install your distribution's packages of the same libraries. Without root, install a wheel "
      "that `pip wheel` made on another machine, which needs none of them.")
  endif()
endif()

# These, and not `all`, which in a developer's folder includes the tests.
file(STRINGS "${build}/plugins.txt" plugins)
list(TRANSFORM plugins APPEND _plugin)
add_custom_target(product ALL COMMAND "${CMAKE_COMMAND}" --build "${build}" --target man_pages ${plugins}
  USES_TERMINAL VERBATIM)

# Not every distribution has the static libraries that make-portable needs. Without them the wheel
# needs this machine's libraries, and keeps the tag that says so.
install(CODE "
  set(prefix \"\${CMAKE_INSTALL_PREFIX}/assay/_native\")
  execute_process(COMMAND \"${Python_EXECUTABLE}\" \"${source}/packaging/make-portable\" \"${build}\" \"\${prefix}\"
    RESULT_VARIABLE failed)
  if(failed)
    message(WARNING \"This wheel will run only where the libraries that built it are installed.\")
    file(REMOVE_RECURSE \"\${prefix}\")
    execute_process(COMMAND \"${CMAKE_COMMAND}\" --install \"${build}\" --prefix \"\${prefix}\" --strip
      OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  endif()
")
