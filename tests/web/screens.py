"""What the tests of the app's screens share."""

import re
from base64 import b64encode

from tests.server import Reply

USER, PASSWORD = "ann", "s4lt/and?pepper#"
BASIC = b64encode(f"{USER}:{PASSWORD}".encode()).decode()
FLAG = re.compile(r"(?<![\w-])(--[a-z]|-H\b)")
PHONE = {"viewport": {"width": 390, "height": 800}}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def members_only(route):
    def answer(request):
        if request.headers.get("authorization") != f"Basic {BASIC}":
            return Reply(status=401)
        return route(request) if callable(route) else route

    return answer


def enter_login(page):
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("User").fill(USER)
    dialog.get_by_label("Password").fill(PASSWORD)
    dialog.get_by_label("Password").press("Enter")


def stored_bytes(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def run_shown(page):
    return page.url.split("/runs/")[1].split("/")[0]
