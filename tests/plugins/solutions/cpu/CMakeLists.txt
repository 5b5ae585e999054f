assay_add_test(tuned
  SOURCES special_values_test.cpp tuned_test.cpp units_test.cpp
  LIBRARIES "$<FILTER:$<TARGET_OBJECTS:tuned_plugin>,INCLUDE,cpu/(primitives|row_operators)>" hwy
    test_rig workload_params
  PLUGINS attention conv2d cpu gemm peak tuned vector_add)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # tuned's own objects, but for the one file that has the units' instructions.
  assay_add_plugin(tuned_emulated
    SOURCES "${PROJECT_SOURCE_DIR}/kernels/cpu/units/x86.cpp"
    LIBRARIES "$<FILTER:$<TARGET_OBJECTS:tuned_plugin>,EXCLUDE,units/x86>" assay_common workload_params
    FOLDER "${CMAKE_CURRENT_BINARY_DIR}")
  target_compile_definitions(tuned_emulated_plugin PRIVATE
    ASSAY_X86_EMULATION="tests/plugins/solutions/cpu/x86_emulation.hpp")
  target_compile_options(tuned_emulated_plugin PRIVATE -Wno-psabi)
  add_dependencies(tuned_emulated_plugin tuned_plugin)
  add_dependencies(tuned_test tuned_emulated_plugin)
  add_test(NAME tuned_emulated COMMAND tuned_test --gtest_filter=*Unit*:-*/avx2_*:*/ssse3_*)
  set_tests_properties(tuned_emulated PROPERTIES LABELS tuned TIMEOUT 600
    ENVIRONMENT "ASSAY_TEST_EMULATED=$<TARGET_FILE:tuned_emulated_plugin>")

  # All the kernels for 64-bit Arm, as one unit, on processors with and without its units.
  find_program(ARM_COMPILER aarch64-linux-gnu-g++ REQUIRED)
  find_program(ARM_EMULATOR qemu-aarch64 REQUIRED)
  set(sources attention chains conv2d decode depthwise direct_conv2d f16_chains fold gemm map
    nibble_dots packer partition primitives row_operators skinny_gemm small_gemm tiled_gemm units/arm)
  list(TRANSFORM sources PREPEND kernels/cpu/)
  list(APPEND sources plugins/workloads/params/attention plugins/workloads/params/conv2d
    plugins/workloads/params/input_type plugins/workloads/params/vector
    tests/plugins/solutions/cpu/kernels_alone)
  list(TRANSFORM sources REPLACE ".+" "#include \"\\0.cpp\"\n")
  list(JOIN sources "" unit)
  file(CONFIGURE OUTPUT arm_kernels.cpp CONTENT "${unit}")
  add_custom_command(OUTPUT arm_kernels
    COMMAND "${ARM_COMPILER}" -std=c++20 -O1 -static -MD -MF arm_kernels.d -o arm_kernels
      "-I${PROJECT_SOURCE_DIR}" "-I${PROJECT_SOURCE_DIR}/sdk/include" arm_kernels.cpp
    DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/arm_kernels.cpp"
    DEPFILE arm_kernels.d)
  # Never built: it tells the lint how to read that file.
  add_library(kernels_alone OBJECT EXCLUDE_FROM_ALL kernels_alone.cpp)
  target_link_libraries(kernels_alone PRIVATE assay_common)
  add_custom_target(arm_kernels_test ALL DEPENDS arm_kernels)
  add_test(NAME arm_kernels_with_units
    COMMAND "${ARM_EMULATOR}" -cpu max ./arm_kernels dotprod neon bf16)
  add_test(NAME arm_kernels_without_units COMMAND "${ARM_EMULATOR}" -cpu cortex-a53 ./arm_kernels neon)
endif()

if(TARGET openblas_plugin AND TARGET onednn_plugin)
  assay_add_test(cpu_libraries
    SOURCES libraries_test.cpp
    LIBRARIES test_program ${CMAKE_DL_LIBS}
    PLUGINS conv2d cpu gemm json onednn openblas transformer)
  target_compile_definitions(cpu_libraries_test PRIVATE PLUGIN_FOLDER="${ASSAY_PLUGIN_FOLDER}"
    IS_STRICT=$<BOOL:${ASSAY_STRICT}> PEERS_FOLDER="${PROJECT_SOURCE_DIR}/build/peers/lib")
endif()
