# No plugin, but what the bundled reporters share: typed views of the documents, and their text.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(reporting STATIC EXCLUDE_FROM_ALL ${sources})
target_include_directories(reporting PUBLIC ..)
