# Real plugins for the host's tests: some misbehave, and one is a device whose clock is scripted.
set(folder "${PROJECT_BINARY_DIR}/tests/hostile")
assay_add_plugin(misbehaving SOURCES misbehaving.cpp FOLDER "${folder}/plugins")
assay_add_plugin(toy SOURCES toy.cpp FOLDER "${folder}/plugins")
assay_add_plugin(observers SOURCES observers.cpp LIBRARIES assay_common FOLDER "${folder}/plugins")
assay_add_plugin(plain_c SOURCES plain_c.c FOLDER "${folder}/plugins")
target_compile_definitions(plain_c_plugin PRIVATE _POSIX_C_SOURCE=200809L)
# An older build of the toy, whose operations take four fifths of the time.
assay_add_plugin(quicker_toy SOURCES toy.cpp FOLDER "${folder}/quicker")
set_target_properties(quicker_toy_plugin PROPERTIES OUTPUT_NAME toy)
target_compile_definitions(quicker_toy_plugin PRIVATE FIFTHS=4)
foreach(plugin misbehaving toy observers quicker_toy)
  target_compile_options(${plugin}_plugin PRIVATE -O0)
endforeach()

foreach(fault crashes crashes_loading hangs_loading future incomplete dependent)
  assay_add_plugin(${fault} SOURCES unloadable.c FOLDER "${folder}/unloadable")
  target_compile_definitions(${fault}_plugin PRIVATE FAULT="${fault}")
endforeach()
# Apart, as each look at it takes ten seconds.
set_target_properties(hangs_loading_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${folder}/hanging")
# It needs a library that the loader cannot find.
add_library(lost SHARED unloadable.c)
target_link_libraries(lost PRIVATE assay::sdk)
target_compile_definitions(lost PRIVATE FAULT="")
target_link_libraries(dependent_plugin PRIVATE -Wl,--no-as-needed lost)
set_target_properties(dependent_plugin PROPERTIES SKIP_BUILD_RPATH ON)
