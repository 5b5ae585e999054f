"""assay from Python: benchmarks that check every answer before they show a time."""
