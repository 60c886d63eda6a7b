"""Every guess about a site, one to a file, each with its thresholds."""
