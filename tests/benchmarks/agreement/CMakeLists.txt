find_package(benchmark)
assay_needs(benchmark_FOUND "Google Benchmark")

# One object file, so that both sides time the same instructions.
add_library(chain OBJECT chain.cpp)
assay_add_plugin(chain SOURCES chain_plugin.cpp LIBRARIES chain FOLDER "${PROJECT_BINARY_DIR}/tests/benchmarks/plugins")

add_executable(google_chain google_chain.cpp)
target_link_libraries(google_chain PRIVATE chain benchmark::benchmark)

add_executable(agreement agreement.cpp)
target_link_libraries(agreement PRIVATE test_program fmt::fmt)
target_compile_options(agreement PRIVATE -O0)
add_dependencies(agreement google_chain chain_plugin)
set_target_properties(google_chain agreement PROPERTIES RUNTIME_OUTPUT_DIRECTORY ../programs)
