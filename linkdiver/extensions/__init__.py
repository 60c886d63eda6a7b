"""Scrapy extensions: they show progress, stop a crawl promptly, and publish the judged run."""
