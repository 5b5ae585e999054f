assay_add_plugin(shortcuts SOURCES shortcuts.cpp FOLDER "${CMAKE_CURRENT_BINARY_DIR}/plugins")
target_include_directories(shortcuts_plugin PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(shortcuts_plugin PRIVATE -O0)

function(add_collectives_test name script)
  add_test(NAME Collectives.${name} COMMAND "${PROJECT_SOURCE_DIR}/tests/support/isolated"
    "${CMAKE_CURRENT_SOURCE_DIR}/${script}" "${PROJECT_BINARY_DIR}" ${ARGN})
  set_tests_properties(Collectives.${name} PROPERTIES LABELS collectives TIMEOUT 600 SKIP_RETURN_CODE 77)
endfunction()

add_collectives_test(HonestAnswersPassAndShortcutsOnAnyRankGetNoTime answers)
add_collectives_test(ARankThatDiesOrHangsCostsOneCaseAndIsNamed faults)
add_collectives_test(RunOnMpichAndOpenMpiAndAcrossNodes mpi)

if(NOT TARGET cuda_plugin)
  return()
endif()
file(GLOB of_pytorch "${PROJECT_SOURCE_DIR}/build/venv/lib/*/site-packages/nvidia/nccl/include")
find_path(ASSAY_NCCL_HEADERS nccl.h HINTS "${ASSAY_NVRTC_HEADERS}" ${of_pytorch})
assay_needs(ASSAY_NCCL_HEADERS "NCCL's header")
add_library(mock_nccl MODULE mock_nccl.cpp)
set_target_properties(mock_nccl PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/stand_ins")
target_include_directories(mock_nccl PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(mock_nccl SYSTEM PRIVATE "${ASSAY_NCCL_HEADERS}")
target_link_libraries(mock_nccl PRIVATE assay::sdk cuda_toolkit)
target_compile_options(mock_nccl PRIVATE -O0)

add_collectives_test(NcclAndRcclRunOnStandIns nccl stand-ins)
add_collectives_test(NcclRunsOnTheMachinesCards/Gpu nccl cards)
