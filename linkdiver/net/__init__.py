"""HTTP as a browser speaks it."""
