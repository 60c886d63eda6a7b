"""The readers of the files that people write in a repository. Each gives a page."""
