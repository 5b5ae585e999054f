add_library(test_rig INTERFACE)
