"""Answers requests for a checked folder's URLs from disk, so that the rest of the crawl is the same as live."""

from scrapy.http import Request, Response

from linkdiver.crawl.folder import Files
from linkdiver.crawl.unchanged_files import digest_of
from linkdiver.extract.read import kind_to_read, wants_body
from linkdiver.model import Need, Reason, limits, media_type_of_path
from linkdiver.net.responses import ABANDONED, response_class
from linkdiver.shared import Component


class FolderMiddleware(Component):
    """Sets `file` in the `meta`, `digest` if that was read, and `location` if the folder has a better URL for it."""

    def __init__(self, folder: Files) -> None:
        self._folder = folder

    def process_request(self, request: Request) -> Response | None:
        if not self._folder.holds(request.url):
            return None
        status, file, location, readable, media_type, detail = self._folder.reply_for(request.url)
        if not file:
            request.meta["location"], request.meta["detail"] = location, detail
            headers = {b"Location": location} if location and status < 400 else None
            return Response(request.url, status, headers, request=request)
        body, flags, need = b"", [ABANDONED], request.meta.get("need", Need.BODY)
        named = media_type_of_path(file)  # A script that nobody reads as text keeps this type.
        media_type = (media_type if need else None) or named or media_type or "application/octet-stream"
        request.meta["file"] = self._folder.name_of(file)
        if location and not need & Need.BODY and kind_to_read(Need.PAGE, media_type):
            request.meta["location"] = location  # One file is one page, however it is addressed.
        elif readable and wants_body(need, status, media_type):
            try:
                body, flags = self._folder.read(file, limits.BODY_BYTES + 1), []
            except OSError as error:
                status, request.meta["detail"] = 403, error.strerror
            if len(body) > limits.BODY_BYTES:
                body, flags = b"", [Reason.TOO_LARGE.value]
            elif not flags:
                request.meta["digest"] = digest_of(body)
        return response_class(media_type)(
            request.url, status=status, headers={b"Content-Type": media_type}, body=body, flags=flags, request=request
        )
