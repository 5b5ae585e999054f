file(GLOB sources CONFIGURE_DEPENDS *.cpp)
assay_add_plugin(python SOURCES ${sources} LIBRARIES assay_python_bridge gpu_occupancy)
