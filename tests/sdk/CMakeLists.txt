assay_add_test(sdk SOURCES sdk_test.cpp)

# sdk_script_test(NAME SCRIPT ARGUMENT...): the script gets the build folder first.
function(sdk_script_test name script)
  add_test(NAME ${name}
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${script}" "${PROJECT_BINARY_DIR}" ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

foreach(role backend workload solution reporter)
  foreach(language c cpp)
    # Compiled where it stands too, so that our warnings and clang-tidy see it.
    set(target ${role}_${language}_template)
    add_library(${target} OBJECT
      "${PROJECT_SOURCE_DIR}/sdk/templates/${role}-${language}/plugin.${language}")
    target_link_libraries(${target} PRIVATE assay::sdk)
    target_compile_definitions(${target} PRIVATE ASSAY_PLUGIN_NAME="" ASSAY_PLUGIN_VERSION="")
    target_compile_options(${target} PRIVATE -O0)

    string(REPLACE pp ++ spelt ${language})
    sdk_script_test(Templates.BuildConformAndRun/${role}_${language} template ${role} ${spelt})
  endforeach()
endforeach()

set(example "${PROJECT_SOURCE_DIR}/examples/npu")
file(GLOB sources CONFIGURE_DEPENDS
  "${example}/*.cpp" "${example}/driver/*.c" "${PROJECT_SOURCE_DIR}/sdk/templates/device-c/*.c")
# Only for clang-tidy, which needs their flags. The tests below compile them with our warnings.
add_library(device_templates OBJECT EXCLUDE_FROM_ALL ${sources})
set_target_properties(device_templates PROPERTIES UNITY_BUILD OFF)
target_link_libraries(device_templates PRIVATE assay::sdk)
target_include_directories(device_templates PRIVATE "${example}/driver")
target_compile_definitions(device_templates PRIVATE ASSAY_PLUGIN_NAME="" ASSAY_PLUGIN_VERSION="")
foreach(part example in_c suites requires)
  sdk_script_test(Templates.OfADevice/${part} device ${part})
endforeach()

sdk_script_test(Sdk.IsFoundByCMakeAfterItsInstallationIsMoved ways moved)
sdk_script_test(Sdk.IsFoundByPkgConfigInstalledAndInTheBuildFolder ways pkg_config)
sdk_script_test(Sdk.NeedsOnlyTheCHeadersAndACompiler ways c_headers)
sdk_script_test(Sdk.IsFetchedWithoutOurDependenciesFlagsOrFiles ways fetched)
sdk_script_test(Sdk.APluginPackagesItself ways packaged)
sdk_script_test(Abi.APluginBuiltWithClangAndLibcxxRunsAndThrows ways libcxx)
