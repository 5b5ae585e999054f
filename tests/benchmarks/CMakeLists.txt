# Peers and programs that show speed and memory. They are built with the tests, and run by hand.
assay_add_folders(*)
