# It has NVML's soname, so once a test has opened it by its path, the plugin gets it.
add_library(mock_nvml MODULE mock_nvml.cpp)
set_target_properties(mock_nvml PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/stand_ins")
target_link_options(mock_nvml PRIVATE "LINKER:-soname,libnvidia-ml.so.1")
target_include_directories(mock_nvml PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(mock_nvml PRIVATE assay::sdk)
target_compile_options(mock_nvml PRIVATE -O0)

assay_add_test(sensors
  SOURCES gpus_test.cpp processor_test.cpp
  LIBRARIES amdgpu_sensors nvml_sensors processor_sensors test_program
  PLUGINS amdgpu nvml processor)
add_dependencies(sensors_test mock_nvml)
