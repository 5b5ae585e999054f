assay_add_plugin(prometheus SOURCES prometheus.cpp LIBRARIES report_wording)
