"""From the bytes of a document to its links. No network and no Scrapy."""
