assay_add_plugin(transformer
  SOURCES rmsnorm.cpp rope.cpp rows.cpp softmax.cpp swiglu.cpp transformer.cpp
  LIBRARIES workload_checking)
