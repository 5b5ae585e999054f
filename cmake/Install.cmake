# What `cmake --install` puts beside the SDK. The program finds all of it from its own place, so the
# folders are always bin, lib and share, and the whole may be moved.

install(TARGETS assay DESTINATION bin)

file(GLOB folders RELATIVE "${PROJECT_SOURCE_DIR}" plugins/*/*)
set(plugins "")
foreach(folder IN LISTS folders)
  cmake_path(GET folder FILENAME name)
  if(TARGET ${name}_plugin)
    install(TARGETS ${name}_plugin DESTINATION lib/assay/plugins)
    string(APPEND plugins "${name}\n")
  endif()
endforeach()
# A plugin whose folder was renamed would stay in the build, and compete with its successor.
if(EXISTS "${PROJECT_BINARY_DIR}/plugins.txt")
  file(STRINGS "${PROJECT_BINARY_DIR}/plugins.txt" built_before)
  foreach(name IN LISTS built_before)
    if(NOT "${folders};" MATCHES "/${name};")
      file(REMOVE "${ASSAY_PLUGIN_FOLDER}/${name}.so")
    endif()
  endforeach()
endif()
# For `packaging/bootstrap run`, which builds only some.
file(WRITE "${PROJECT_BINARY_DIR}/plugins.txt" "${plugins}")

install(FILES plugins/catalogue.yaml DESTINATION share/assay)
install(DIRECTORY suites/ DESTINATION share/assay/suites PATTERN peers EXCLUDE)
install(DIRECTORY schemas/ DESTINATION share/assay/schemas FILES_MATCHING PATTERN *.json)
install(FILES README.md DESTINATION share/doc/assay)
install(DIRECTORY docs examples DESTINATION share/doc/assay
  PATTERN __pycache__ EXCLUDE
  PATTERN health-check PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(FILES packaging/completions/assay DESTINATION share/bash-completion/completions)
install(FILES packaging/completions/_assay DESTINATION share/zsh/vendor-completions)

set(pages "${PROJECT_BINARY_DIR}/share/man/man1")
add_custom_command(OUTPUT "${pages}/assay.1" COMMAND assay manual "${pages}" DEPENDS assay VERBATIM)
add_custom_target(man_pages ALL DEPENDS "${pages}/assay.1")
install(DIRECTORY "${pages}" DESTINATION share/man)

# The terms of the libraries whose code is within the program, where the distribution keeps them.
foreach(package IN ITEMS libcli11-dev libxxhash-dev libyaml-cpp-dev nlohmann-json3-dev libtomlplusplus-dev
    libutf8proc-dev libjs-chart.js libeigen3-dev libhwy-dev libffi-dev)
  file(REAL_PATH "/usr/share/doc/${package}/copyright" terms)
  install(FILES "${terms}" DESTINATION share/doc/assay/licences RENAME ${package} OPTIONAL)
endforeach()
