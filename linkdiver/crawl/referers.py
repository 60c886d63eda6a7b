"""Chooses each request's Referer, without which some servers refuse an image, and because of which others do.

Servers look only at its origin, so the start page stands for every page of its origin that has the default policy.
"""

import json
from collections.abc import Iterable
from sqlite3 import Connection

from linkdiver.crawl.scope import Scope
from linkdiver.model import Document, Reading, Rewrites, urls
from linkdiver.model.referrer_policy import DEFAULT, WHOLE_DOCUMENT, referer_for
from linkdiver.options.check import DEFAULT_BASE_URL

Source = tuple[str, str]  # a page without its query, and a policy


class Referers:
    def __init__(self, scope: Scope, rewrites: Rewrites, db: Connection) -> None:
        self._scope, self._rewrites, self._db = scope, rewrites, db
        self._usual: Source | None = None
        self._root = ""
        self._unusual: dict[str, Source] = {}  # These targets are linked from another origin, or with another policy.
        self._stored: dict[str, str] = dict(db.execute("SELECT page, policies FROM referrer_policies"))

    def of(self, target: str) -> str | None:
        source = self._unusual.get(target, self._usual)
        return referer_for(target, *source) if source and target not in self._scope.requested_starts else None

    def learn(self, reading: Reading) -> None:
        url, document = reading.url, reading.document
        if reading.location and url in self._unusual:
            self._unusual[self._rewrites.hop(reading.location)] = self._unusual[url]
        if not (document and document.outlinks) or url.startswith(DEFAULT_BASE_URL):
            return
        if not self._usual:
            self._usual, self._root = (urls.up_to_path(url), DEFAULT), urls.origin_of(url) + "/"
        policies = self._policies_of(reading, document) if document.referrer_policies or url in self._stored else {}
        if WHOLE_DOCUMENT in policies or not url.startswith(self._root):
            self._note(document.outlinks, url, policies.pop(WHOLE_DOCUMENT, DEFAULT))
        for link, policy in policies.items():
            self._note([self._rewrites.target(link)], url, policy)

    def _note(self, targets: Iterable[str], page: str, policy: str) -> None:
        self._unusual.update(dict.fromkeys(targets, (urls.up_to_path(page), policy)))

    def _policies_of(self, reading: Reading, document: Document) -> dict[str, str]:
        """An unchanged page comes without its markup, so the run's file keeps the policies that matter."""
        if reading.unchanged:
            return dict(json.loads(self._stored.get(reading.url, "{}")))
        policies = dict(document.referrer_policies)
        if policies.get(WHOLE_DOCUMENT, DEFAULT) == DEFAULT:
            policies = {link: policy for link, policy in policies.items() if policy != DEFAULT}
        if policies or reading.url in self._stored:
            sql = "INSERT OR REPLACE INTO referrer_policies VALUES (?, ?)"
            self._db.execute(sql, (reading.url, json.dumps(policies)))
        return policies
