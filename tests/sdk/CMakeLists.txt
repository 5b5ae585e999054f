assay_add_test(sdk SOURCES sdk_test.cpp)

# Each header of the ABI stands alone, as C11 and as C++17.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/sdk/include/*.h")
set(strictly -fsyntax-only -pedantic-errors -Wall -Werror "-I${PROJECT_SOURCE_DIR}/sdk/include")
add_test(NAME Abi.HeadersAreC11 COMMAND ${CMAKE_C_COMPILER} -std=c11 ${strictly} -x c ${headers})
add_test(NAME Abi.HeadersAreCxx17 COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 ${strictly} -x c++ ${headers})
