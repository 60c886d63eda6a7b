"""Records what a request gave: its status, content type and redirect."""

from typing import Any

from itemadapter import ItemAdapter

from linkdiver.items import TargetItem
from linkdiver.model import Detail

RECORDED = ("status_code", "content_type", "location", "file")


class OutcomePipeline:
    def process_item(self, item: Any) -> Any:
        if isinstance(item, TargetItem):
            reading, adapter = item.reading, ItemAdapter(item)
            for name in RECORDED:
                adapter[name] = getattr(reading, name)
            detail = reading.detail or (reading.document and reading.document.is_login and Detail.LOGIN_FORM)
            adapter["detail"] = str(detail) if detail else None
        return item
