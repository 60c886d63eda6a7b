"""Tells which files of a folder are as the previous run read them: by content, since a checkout resets dates."""

from hashlib import sha256

from msgspec.structs import astuple, replace

from linkdiver.crawl.folder import Files
from linkdiver.crawl.previous_outcomes import PreviousOutcomes
from linkdiver.model import Need, Reading, limits
from linkdiver.store.writable_run import WritableRun


def digest_of(content: bytes) -> str:
    """It is stored in place of an ETag."""
    return sha256(content).hexdigest()[:32]


class UnchangedFiles:
    def __init__(self, folder: Files, known: PreviousOutcomes, run: WritableRun) -> None:
        self._folder, self._known, self._writer = folder, known, run.writer

    def reading(self, url: str, need: int) -> Reading | None:
        """What requesting an unchanged file would give. The request would cost more than reading the file does."""
        if not (outcome := self._known.to_revalidate(url, need)) or not self._folder.holds(url):
            return None
        reply = self._folder.reply_for(url)
        if not (reply.file and reply.readable and reply.status == 200) or reply.location:
            return None
        if reply.media_type not in (None, outcome.content_type):  # It has got or lost a mkdocs.yml.
            return None
        try:
            content = self._folder.read(reply.file, limits.BODY_BYTES + 1)
        except OSError:  # The request will name the trouble.
            return None
        if digest_of(content) != outcome.etag:
            return None
        outcome = replace(outcome, need=need | outcome.need & Need.ANCHORS)
        document = self._writer.stored_document(outcome)
        # A page that sends its visitors on may lead to an app, which only the reader's steps would notice.
        if document and document.refresh:
            return None
        return Reading(*astuple(outcome), document=document, unchanged=True)  # type: ignore[misc]
