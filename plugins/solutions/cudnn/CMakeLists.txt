if(TARGET cuda_toolkit)
  find_path(ASSAY_CUDNN_HEADERS cudnn_graph.h HINTS "${ASSAY_NVRTC_HEADERS}")
endif()
assay_needs(ASSAY_CUDNN_HEADERS "the CUDA Toolkit and cuDNN 9")

# A library, so that tests can ask cuDNN about graphs without a card.
add_library(cudnn_graphs STATIC
  attention.cpp choice.cpp convolution.cpp descriptor.cpp engines.cpp graph.cpp
  row_operators.cpp)
target_link_libraries(cudnn_graphs PUBLIC cuda_toolkit workload_params)
target_include_directories(cudnn_graphs SYSTEM PUBLIC "${ASSAY_CUDNN_HEADERS}")

assay_add_plugin(cudnn SOURCES cudnn.cpp LIBRARIES cudnn_graphs)
