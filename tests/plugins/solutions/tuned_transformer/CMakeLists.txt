assay_add_test(tuned_transformer
  SOURCES tuned_transformer_test.cpp
  LIBRARIES test_rig
  PLUGINS attention cpu transformer tuned)
