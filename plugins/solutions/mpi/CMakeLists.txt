assay_add_plugin(mpi SOURCES mpi.cpp mpi_library.cpp LIBRARIES ${CMAKE_DL_LIBS})
