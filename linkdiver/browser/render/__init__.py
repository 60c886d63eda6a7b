"""Shows a crawl's pages in a browser, and reads their links from there."""
