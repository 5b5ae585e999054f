foreach(kind IN ITEMS archive conda debs rpms wheel without_micromamba)
  add_test(NAME Packages.${kind} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" ${kind} "${PROJECT_BINARY_DIR}")
  # Installing writes its manifest into the build folder.
  set_tests_properties(Packages.${kind} PROPERTIES TIMEOUT 900 RESOURCE_LOCK install)
endforeach()
# These need conda-forge's copy of RHEL 8's compiler. A strict build keeps them, and they then fail.
if(NOT ASSAY_STRICT)
  set_tests_properties(Packages.archive Packages.conda Packages.rpms Packages.wheel PROPERTIES
    SKIP_REGULAR_EXPRESSION "there is no .*; run packaging/install-gcc-8")
endif()
add_test(NAME Bootstrap.vulkan_drivers COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/vulkan-drivers")
