"""Reads what `--list` names: a text file, a workbook or an earlier run."""
