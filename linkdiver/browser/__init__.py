"""Loads pages in a real browser, as a Scrapy download handler.

A spider puts `visit.SETTINGS` in its settings and makes its requests with `visit.browser_request`.
Playwright is imported, and its driver started, only when the first such request is downloaded.
"""
