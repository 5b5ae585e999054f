assay_add_pytest(python_api suites_test.py pickling_test.py functions_test.py checks_test.py fixture_test.py)
assay_add_pytest(python_manual manual_test.py)
