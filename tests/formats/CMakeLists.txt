add_library(conversions MODULE conversions.cpp)
target_link_libraries(conversions PRIVATE assay::sdk)
set_target_properties(conversions PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

assay_add_pytest(formats conversions_test.py own_workloads_test.py)
