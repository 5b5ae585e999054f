assay_add_plugin(own_workload
  SOURCES form.cpp npy.cpp own_workload.cpp
  LIBRARIES assay_native_code)
# Its inputs and comparisons go over every element.
set_source_files_properties(own_workload.cpp PROPERTIES COMPILE_OPTIONS -O3)
