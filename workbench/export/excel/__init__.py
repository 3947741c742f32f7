"""A table model as a workbook of live formulas."""
