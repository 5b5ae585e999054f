assay_add_plugin(prometheus SOURCES gauges.cpp prometheus.cpp LIBRARIES reporting)
