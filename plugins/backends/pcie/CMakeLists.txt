# No plugin, but the facts of a card's link, which every GPU backend states.
add_library(pcie_link STATIC EXCLUDE_FROM_ALL link.cpp)
set_target_properties(pcie_link PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(pcie_link PUBLIC ..)
target_link_libraries(pcie_link PUBLIC sensing)
