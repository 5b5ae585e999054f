assay_add_plugin(nccl SOURCES nccl.cpp LIBRARIES ${CMAKE_DL_LIBS})
