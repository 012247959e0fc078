"""Workbooks: xlsx and xlsm, which are also written, and xls, xlsb and ods."""
