find_file(ASSAY_CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js
  DOC "The minified build of Chart.js 3")
assay_needs(ASSAY_CHART_JS "Chart.js 3 (libjs-chart.js)")
file(STRINGS "${ASSAY_CHART_JS}" is_known_version LIMIT_COUNT 1 REGEX "Chart\\.js v3\\.")
assay_needs(is_known_version "Chart.js 3, and ${ASSAY_CHART_JS} is another version")

file(GLOB page_files CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT template.inc
  COMMAND "${CMAKE_COMMAND}" "-DCHART_JS=${ASSAY_CHART_JS}" -DOUTPUT=template.inc
    -P "${CMAKE_CURRENT_SOURCE_DIR}/assemble.cmake"
  DEPENDS assemble.cmake ${page_files} "${ASSAY_CHART_JS}"
  VERBATIM)

assay_add_plugin(html
  SOURCES compact_json.cpp downsampling.cpp html.cpp node_summary.cpp template.inc
  LIBRARIES reporting)
target_include_directories(html_plugin PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(html_plugin PRIVATE -Wno-overlength-strings)
