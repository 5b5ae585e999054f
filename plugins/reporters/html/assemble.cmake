# cmake -DCHART_JS=FILE -DOUTPUT=FILE -P assemble.cmake
#
# Fills page/page.html with the style, the scripts and their hashes, and writes it as a string
# literal.
cmake_minimum_required(VERSION 3.25)
set(folder "${CMAKE_CURRENT_LIST_DIR}/page")

# The source by which a Content-Security-Policy allows this text: its SHA-256, in base64.
function(hash_source text result)
  set(alphabet "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
  string(SHA256 hex "${text}")
  foreach(at RANGE 0 63 3)
    string(SUBSTRING "${hex}00" ${at} 3 twelve_bits)
    foreach(shift 6 0)
      math(EXPR index "(0x${twelve_bits} >> ${shift}) & 63")
      string(SUBSTRING "${alphabet}" ${index} 1 letter)
      string(APPEND letters "${letter}")
    endforeach()
  endforeach()
  string(SUBSTRING "${letters}" 0 43 letters)
  set(${result} "'sha256-${letters}='" PARENT_SCOPE)
endfunction()

# The modules become one, with main.js last. So their top-level names must differ, and none but
# main.js may use another's while it loads.
file(GLOB modules "${folder}/*.js")
list(REMOVE_ITEM modules "${folder}/main.js")
foreach(module IN LISTS modules ITEMS "${folder}/main.js")
  file(READ "${module}" text)
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  string(APPEND script "\n${text}")
endforeach()

file(READ "${folder}/style.css" style)
file(READ "${CHART_JS}" library)
foreach(part style library script)
  hash_source("${${part}}" ${part}_hash)
endforeach()

file(READ "${folder}/page.html" page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE "${OUTPUT}" "R\"embedded(${page})embedded\"")
