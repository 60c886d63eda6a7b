"""Exporters and templates, one format to a file. Installed as `linkdiver.reports`."""
