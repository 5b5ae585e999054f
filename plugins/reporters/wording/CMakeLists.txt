# No plugin, but how several reporters put results and comparisons into words.
add_library(report_wording STATIC EXCLUDE_FROM_ALL
  cells.cpp changes.cpp excerpt.cpp figures.cpp fleet.cpp groups.cpp headings.cpp sanitize.cpp)
target_include_directories(report_wording PUBLIC ..)
target_link_libraries(report_wording PUBLIC assay::sdk)
