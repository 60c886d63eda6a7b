"""The pages that a run has crawled and that are still on the site."""

# A subquery for FROM, with the columns of `documents` and each page's `url`.
PAGES = """(SELECT documents.*, url FROM documents CROSS JOIN targets ON targets.id = target
            WHERE kind = 'page' AND NOT gone)"""
