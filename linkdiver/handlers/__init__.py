"""Scrapy's download handlers for http and https: one that connects, and one that has a worker do so."""
