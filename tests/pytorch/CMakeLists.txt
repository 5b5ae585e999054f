assay_add_pytest(pytorch .)
