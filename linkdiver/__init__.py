"""Crawl a site, judge every link, and question the result."""
