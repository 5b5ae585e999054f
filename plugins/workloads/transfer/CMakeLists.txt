assay_add_plugin(transfer SOURCES transfer.cpp)
target_compile_options(transfer_plugin PRIVATE -O3)
