"""What runs inside assay's workers. It is the Python half of plugins/solutions/python_bridge."""
