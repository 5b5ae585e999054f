find_path(ONEDNN_INCLUDE_DIR oneapi/dnnl/dnnl.h)
assay_needs(ONEDNN_INCLUDE_DIR "oneDNN's headers (libdnnl-dev)")

assay_add_plugin(onednn SOURCES api.cpp onednn.cpp primitive.cpp LIBRARIES workload_params)
target_include_directories(onednn_plugin SYSTEM PRIVATE "${ONEDNN_INCLUDE_DIR}")
