"""Files for other programs: ONNX, Python, tables and reports."""
