add_executable(host_cost host_cost.cpp)
target_link_libraries(host_cost PRIVATE test_program fmt::fmt)
target_compile_options(host_cost PRIVATE -O0)
set_target_properties(host_cost PROPERTIES RUNTIME_OUTPUT_DIRECTORY ../programs)
