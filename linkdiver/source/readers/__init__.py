"""One module for each language. Each finds the URLs that a text spells, with their offsets."""
