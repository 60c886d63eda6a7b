"""Mends links in their sources: what to write, how to spell it, and the change to each file."""
