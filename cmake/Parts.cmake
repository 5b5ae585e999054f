# Plugins and their tests are found by their folders, so adding one edits no list.

# Adds each folder that matches the pattern and has a CMakeLists.txt.
function(assay_add_folders pattern)
  file(GLOB lists CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${pattern}/CMakeLists.txt")
  foreach(list IN LISTS lists)
    get_filename_component(folder "${list}" DIRECTORY)
    add_subdirectory("${folder}")
  endforeach()
endfunction()

# Leaves the current folder out of the build unless the variable `found` is true.
macro(assay_needs found what)
  if(NOT ${found})
    file(RELATIVE_PATH part "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
    if(ASSAY_STRICT)
      message(FATAL_ERROR "${part} needs ${what}")
    endif()
    message(STATUS "Leaving out ${part}: it needs ${what}")
    return()
  endif()
endmacro()
