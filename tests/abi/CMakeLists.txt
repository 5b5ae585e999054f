set(present "${PROJECT_SOURCE_DIR}/sdk/include")
set(frozen "${CMAKE_CURRENT_SOURCE_DIR}/frozen")

# Each file on a command line is compiled by itself.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${present}/*.h")
set(strictly -fsyntax-only -pedantic -Wall -Wextra -Werror "-I${present}")
foreach(compiler gcc clang)
  add_test(NAME Abi.EachHeaderAloneIsC11/${compiler}
    COMMAND ${compiler} -std=c11 ${strictly} -x c ${headers})
  add_test(NAME Abi.EachHeaderAloneIsCxx17/${compiler}
    COMMAND ${compiler} -std=c++17 ${strictly} -x c++ ${headers})
endforeach()

add_test(NAME Abi.KeepsThePromisesOfTheFrozenHeaders
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compare" "${frozen}" "${present}")
add_test(NAME Abi.EachKindOfBreakIsCaughtAndAdditionsAreAllowed
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/changes")

# Source that was written against a release compiles with the present headers.
file(GLOB frozen_plugins CONFIGURE_DEPENDS "${frozen}/*.cpp")
add_library(frozen_plugins OBJECT ${frozen_plugins})
target_link_libraries(frozen_plugins PRIVATE assay::sdk)
target_compile_definitions(frozen_plugins PRIVATE ASSAY_PLUGIN_NAME="" ASSAY_PLUGIN_VERSION="")
target_compile_options(frozen_plugins PRIVATE -O0)
set_target_properties(frozen_plugins PROPERTIES UNITY_BUILD OFF)

# Not by assay_add_plugin(), which would put the present headers within the frozen build's reach.
function(test_every_role test age include)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${age}")
  add_library(abi_${age} MODULE every_role.c)
  set_target_properties(abi_${age} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${folder}")
  target_include_directories(abi_${age} PRIVATE "${include}")
  target_compile_definitions(abi_${age} PRIVATE _DEFAULT_SOURCE ${ARGN})
  target_compile_options(abi_${age} PRIVATE -Wno-missing-field-initializers -Wno-unused-parameter)
  add_test(NAME Abi.${test}
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" "${PROJECT_BINARY_DIR}" "${folder}")
endfunction()

test_every_role(APluginBuiltWithTheFrozenHeadersWorks frozen "${frozen}")
test_every_role(APluginWithShorterStructsWorks shorter "${present}" SHORTER)
test_every_role(APluginWithLongerStructsWorks longer "${present}" LONGER)
