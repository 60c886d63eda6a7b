"""What is known of a few big hosts, where a status code does not tell what a visitor gets."""

import re

# A host answers these paths itself, on every site that it serves. No build holds them, and many turn a robot away.
PROVIDED_PATHS = (
    "/cdn-cgi/",  # Cloudflare, whose script turns /cdn-cgi/l/email-protection into a mailto: link
    "/_vercel/",
    "/.netlify/",
    "/.auth/",  # Azure
    "/__/auth/",  # Firebase
    "/__/firebase/",
    "/_/static/javascript/readthedocs",  # Read the Docs
    "/_/downloads/",
)

# The page of a removed video answers 200, and the host's oEmbed address for it answers 404.
YOUTUBE = re.compile(
    r"""https?://(?: youtu\.be/
                   | (?:www\.|m\.)?youtube(?:-nocookie)?\.com/ (?: watch\?(?:[^#]*&)?v= | (?:embed|shorts|live|v)/ ) )
        (?!videoseries|live_stream) ([\w-]{11}) (?:$|[/?&])""",
    re.VERBOSE | re.ASCII,
)
OEMBED = {YOUTUBE: "https://www.youtube.com/oembed?format=json&url=https%3A%2F%2Fwww.youtube.com%2Fwatch%3Fv%3D{}"}


def is_provided(url: str) -> bool:
    """
    >>> is_provided("https://a.test/_vercel/insights/script.js"), is_provided("https://a.test/blog/cdn-cgi/")
    (True, False)
    """
    return url.startswith(PROVIDED_PATHS, url.find("/", 8))


def oembed_of(url: str) -> str | None:
    """The address that tells whether the video at this one exists.

    >>> oembed_of("https://youtu.be/rye-bread_1?t=5")[-15:], oembed_of("https://www.youtube.com/embed/videoseries")
    ('v%3Drye-bread_1', None)
    """
    for pattern, address in OEMBED.items():
        if found := pattern.match(url):
            return address.format(found[1])
    return None


def video_status(url: str, oembed_status: int) -> tuple[int, str | None]:
    """The status that a video's address stands for, and why.

    >>> video_status("https://youtu.be/rye-bread_1", 401), video_status("https://youtu.be/rye-bread_1", 404)
    ((200, None), (404, 'the video has been removed'))
    """
    if oembed_status == 401:
        return (403, "the video may not be embedded") if "/embed/" in url else (200, None)
    return oembed_status, {403: "the video may be private", 404: "the video has been removed"}.get(oembed_status)
