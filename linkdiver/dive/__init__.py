"""A dive: the links of one page as a browser shows it, stored as a run of its own."""
