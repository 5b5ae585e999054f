if(TARGET cuda_toolkit)
  find_path(ASSAY_CUDNN_HEADERS cudnn_graph.h HINTS "${ASSAY_NVRTC_HEADERS}")
endif()
assay_needs(ASSAY_CUDNN_HEADERS "the CUDA Toolkit and cuDNN 9")

assay_add_plugin(cudnn SOURCES cudnn.cpp LIBRARIES cuda_toolkit fmt::fmt)
target_include_directories(cudnn_plugin SYSTEM PRIVATE "${ASSAY_CUDNN_HEADERS}")
