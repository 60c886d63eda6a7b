"""Scrapy's download handler for http and https.

The stock handlers fail replies that browsers accept, respell some URLs, and cannot be told which addresses to refuse.
"""

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkdiver.crawl.fetch_job import fetch_job_of
from linkdiver.extract.read import wants_body
from linkdiver.model.document import Need
from linkdiver.model.verdict import Reason
from linkdiver.net.client import Client, Message
from linkdiver.net.dialer import Dialer
from linkdiver.net.dns import Names, fixed_addresses
from linkdiver.net.endpoint import Endpoint
from linkdiver.net.head import Head
from linkdiver.net.responses import ABANDONED, split_content_type
from linkdiver.net.tls import Weakness


class HttpHandler(BaseDownloadHandler):
    """Reads `meta["need"]` to tell whether a body is wanted. The response's flags name any trouble."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        job = fetch_job_of(crawler)
        self._options, self._scope = job.options, job.scope
        hosts = [Endpoint.of(url).hostname for url in job.options.start_urls]
        if job.options.folder:
            hosts = list(filter(fixed_addresses, hosts))  # a folder's base URL need not exist yet
        self._names = Names(hosts if job.options.trust_start else (), job.options.allow_private)
        self.dialer = Dialer(self._names, job.proxies, self._goes_on_despite)
        self._client = Client(self.dialer, job.options.timeout)

    def _goes_on_despite(self, origin: str, weakness: Weakness) -> bool:
        """An unknown issuer could be an impostor, who must not be handed credentials."""
        risky = weakness is Weakness.MISSING_INTERMEDIATE and self._options.has_credentials
        return self._scope.is_own(origin + "/") and not risky

    async def download_request(self, request: Request) -> Response:
        need = request.meta.get("need", Need.STATUS)

        def wanted(head: Head) -> bool:
            return wants_body(need, head.status, split_content_type(head.joined(b"Content-Type"))[0])

        headers = b"".join(b"%b: %b\r\n" % (name, values[-1]) for name, values in dict.items(request.headers) if values)
        reply, weakness = await self._client.send(Message(request.url, headers, request.method, request.body), wanted)
        flags, body = [], b"".join(reply.parts)
        if reply.truncated:
            flags.append(Reason.TRUNCATED.value)
        elif not reply.complete:
            flags.append(Reason.TOO_LARGE.value if reply.wanted else ABANDONED)
            body = b""
        if weakness:
            flags.append(Reason.WEAK_TLS.value)
            request.meta["detail"] = weakness.value
        response = Response(request.url, reply.head.status, None, body, flags, request)
        dict.update(response.headers, reply.head.headers)  # they are already in Scrapy's form
        return response

    async def close(self) -> None:
        self._client.close()
        self._names.close()
