"""What to request, in which order, and at what pace."""
