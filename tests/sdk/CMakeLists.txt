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

sdk_script_test(Sdk.IsFoundByCMakeAfterItsInstallationIsMoved ways moved)
sdk_script_test(Sdk.IsFoundByPkgConfigInstalledAndInTheBuildFolder ways pkg_config)
sdk_script_test(Sdk.NeedsOnlyTheCHeadersAndACompiler ways c_headers)
sdk_script_test(Sdk.IsFetchedWithoutOurDependenciesFlagsOrFiles ways fetched)
sdk_script_test(Sdk.APluginPackagesItself ways packaged)
sdk_script_test(Abi.APluginBuiltWithClangAndLibcxxRunsAndThrows ways libcxx)
