"""What a child check tells of a request while it is under way."""

from typing import TypedDict


class Answer(TypedDict):
    """One request's outcome. Anchors and whole chains of redirects are judged only at the end."""

    url: str
    status_code: int | None
    content_type: str | None
    leads_on: str | None
    verdict: str | None
    reason: str | None
