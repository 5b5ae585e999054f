add_library(test_rig STATIC rig.cpp)
target_link_libraries(test_rig PUBLIC assay_host)
target_compile_options(test_rig PRIVATE -O0)

add_library(test_program STATIC program.cpp)
target_link_libraries(test_program PUBLIC test_rig)
target_compile_options(test_program PRIVATE -O0)
add_dependencies(test_program assay)
