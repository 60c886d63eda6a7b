"""What `import linkdiver` offers. The names are published in `linkdiver/__init__.py`."""
