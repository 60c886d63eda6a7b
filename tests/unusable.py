"""A page with one link of each kind that a successful reply can fail."""

from linkdiver.model import media_type_of_path
from tests.images import PNG
from tests.server import Reply

PAGE = "<!doctype html><title>Viewer</title><p>Here it is."
LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"
HOME = (
    """<!doctype html><img src=rye.png><img src=lfs.png><script src=page.js></script>
    <script src=./app.js integrity=sha256-AAAA></script>
    <svg><use href="icons.svg#cart"/><use href="icons.svg#wheat"/></svg>"""
    + "word " * 100
)
FILES = {
    "rye.png": PNG + bytes(100_000),
    "lfs.png": LFS,
    "page.js": PAGE + " " * 100_000,
    "app.js": "run()" + " " * 100_000,
    "icons.svg": f'<svg xmlns="http://www.w3.org/2000/svg">{" " * 100_000}<symbol id="cart"/></svg>',
}
FINDINGS = {
    "rye.png": "ok ok",
    "lfs.png": "broken not-an-image",
    "page.js": "broken wrong-content",
    "./app.js": "broken bad-integrity",
    "icons.svg#cart": "ok ok",
    "icons.svg#wheat": "broken missing-anchor",
}


def routes_of(files):
    return {f"/{name}": Reply(body, type=media_type_of_path(name) or "text/html") for name, body in files.items()}
