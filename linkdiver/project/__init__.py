"""Makes a Scrapy crawl of the parts: which components run, what the settings mean, and who is handed what."""
