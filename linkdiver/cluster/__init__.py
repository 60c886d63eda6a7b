"""Many machines: jobs under scrapyd, and one crawl shared through Redis."""
