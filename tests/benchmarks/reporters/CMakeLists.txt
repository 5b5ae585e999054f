add_executable(reporter_cost reporter_cost.cpp)
target_link_libraries(reporter_cost PRIVATE test_program)
target_compile_options(reporter_cost PRIVATE -O0)
set_target_properties(reporter_cost PROPERTIES RUNTIME_OUTPUT_DIRECTORY ../programs)
