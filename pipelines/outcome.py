"""Records what a request gave: status, content type, redirect and validators."""

import time
from typing import Any

from itemadapter import ItemAdapter
from scrapy.http import Response

from linkdiver.crawl.previous_outcomes import tell_versions_apart
from linkdiver.items import TargetItem
from linkdiver.model.document import Need
from linkdiver.model.outcome import Detail, FetchError
from linkdiver.net.responses import content_type_of, header, http_time, location_of, trouble_of
from linkdiver.store.outcomes import FIELDS


def _validators(response: Response) -> dict[str, str | None]:
    etag, modified = header(response, b"Etag"), header(response, b"Last-Modified")
    if not (etag or modified) or "no-store" in (header(response, b"Cache-Control") or ""):
        return {}
    served = http_time(header(response, b"Date")) or time.time()
    return {"etag": etag, "last_modified": modified} if tell_versions_apart(etag, http_time(modified), served) else {}


class OutcomePipeline:
    def process_item(self, item: Any) -> Any:
        if isinstance(item, TargetItem) and item.reply is not None:
            adapter = ItemAdapter(item)
            adapter.update(
                self._failure(item.reply) if isinstance(item.reply, FetchError) else self._reply(item, item.reply)
            )
            adapter["reply"] = None  # lets go of the body
        return item

    def _failure(self, error: FetchError) -> dict[str, Any]:
        status = 0 if error.tried else None
        return {"status_code": status, "reason": error.reason, "detail": error.detail, "fetched": time.time()}

    def _reply(self, item: TargetItem, response: Response) -> dict[str, Any]:
        meta = response.meta
        if earlier := meta.get("earlier"):
            return {name: getattr(earlier, name) for name in FIELDS} | {"unchanged": True}
        trouble = item.reason or trouble_of(response)
        # A password in a link is not stored, so the page that holds it has to be read each time.
        # Nor does an unchanged page say that its scripts are unchanged.
        volatile = item.need & Need.RENDERED or (item.document and (item.document.logins or item.document.is_shell))
        is_login = item.document and item.document.is_login
        reusable = response.status == 200 and not trouble and not volatile
        return {
            "status_code": response.status,
            "content_type": content_type_of(response)[0],
            "location": meta.get("location") or location_of(response),
            "reason": trouble,
            "detail": item.detail or meta.get("detail") or (Detail.LOGIN_FORM if is_login else None),
            "file": meta.get("file"),
            "fetched": time.time(),
            **(_validators(response) if reusable else {}),
        }
