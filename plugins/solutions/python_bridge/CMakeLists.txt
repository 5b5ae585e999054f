# No plugin, but the way from C++ to python/assay/_worker: for the plugins that run users' Python.
# It needs neither Python's headers nor its library.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(assay_python_bridge STATIC ${sources})
target_link_libraries(assay_python_bridge PUBLIC assay_native_code PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(assay_python_bridge assay_worker)

file(MAKE_DIRECTORY "${ASSAY_DATA_FOLDER}/python")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/python/assay" "${ASSAY_DATA_FOLDER}/python/assay" SYMBOLIC)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/python/assay" DESTINATION share/assay/python
  PATTERN __pycache__ EXCLUDE)
