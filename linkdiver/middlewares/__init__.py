"""Scrapy middlewares, one to a file. `linkdiver.settings` orders them."""
