# A plugin exports its entry point alone, so the libraries that plugins share hide their symbols too.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
link_libraries(assay_common)

assay_add_folders(*/*)
