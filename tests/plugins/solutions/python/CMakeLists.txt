assay_add_pytest(python_plugin .)
