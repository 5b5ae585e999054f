# No plugin, but the facts of a card's link, which every GPU backend states.
add_library(pcie_link STATIC EXCLUDE_FROM_ALL link.cpp)
target_include_directories(pcie_link PUBLIC ..)
target_link_libraries(pcie_link PUBLIC sysfs)
