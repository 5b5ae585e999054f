file(GLOB sources CONFIGURE_DEPENDS *.cpp)
assay_add_plugin(own_kernel SOURCES ${sources} LIBRARIES assay_native_code)
