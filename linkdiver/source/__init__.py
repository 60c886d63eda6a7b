"""The files that a site is built from, and the place in them where each link is written."""
