add_library(test_rig STATIC rig.cpp)
target_link_libraries(test_rig PUBLIC assay_host)
target_compile_options(test_rig PRIVATE -O0)
