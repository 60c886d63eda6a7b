"""Where a server's runs lie, and how they are ordered, queued and scheduled."""
