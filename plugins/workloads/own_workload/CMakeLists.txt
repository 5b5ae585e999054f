# The loops over every element.
add_library(own_workload_loops OBJECT comparison.cpp inputs.cpp wide_tensor.cpp)
target_compile_options(own_workload_loops PRIVATE -O3)
target_link_libraries(own_workload_loops PRIVATE assay_native_code workload_checking)

assay_add_plugin(own_workload
  SOURCES check_function.cpp conditioning.cpp input_files.cpp isolation.cpp npy.cpp own_problem.cpp
          own_workload.cpp parameters.cpp patterns.cpp problem_spec.cpp reference.cpp
          reference_call.cpp user_function.cpp workload_definition.cpp
  LIBRARIES own_workload_loops assay_python_bridge)
