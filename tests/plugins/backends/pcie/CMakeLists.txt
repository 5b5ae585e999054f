assay_add_test(pcie SOURCES link_test.cpp LIBRARIES pcie_link test_program)
