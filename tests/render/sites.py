"""Pages that need a browser."""

import json
import sqlite3
from contextlib import closing

from linkdiver.store.output_dir import OutputDir
from linkdiver.store.run import RunInfo
from tests.server import Reply, links

SHELL = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>'
PROSE = "<p>" + "Enough words to be a page without any script. " * 5
NO_BROWSER = {"PATH": "", "PLAYWRIGHT_BROWSERS_PATH": "/nonexistent", "LINKDIVER_BROWSER_PATH": ""}
VIEWS = {
    "/": '<a href="/menu">Menu</a> <a href="/about#team">Team</a> <a href="/about#nobody">Nobody</a>',
    "/menu": '<a href="/menu/rye">Rye</a> <a href="/pies">Pies</a> <a href="/">Home</a>',
    "/menu/rye": '<img src="/rye.png" alt="Rye"> <a href="../about">About</a>',
    "/about": '<h2 id="team">Team</h2> <a href="/">Home</a>',
}
ROUTER = """fetch("/views.json").then(reply => reply.json()).then(views => {
    root.innerHTML = views[location.pathname]
        ?? `Nothing is at ${location.pathname} (${Date.now()}). <a href="/">Home</a>`
})"""
APP_FILES = {"index.html": SHELL, "app.js": ROUTER, "views.json": json.dumps(VIEWS)}


def script(text, **headers):
    return Reply(text, type="text/javascript", headers=headers)


def adds(markup):
    """A statement that adds markup to the page."""
    return f"document.body.insertAdjacentHTML('beforeend', `{markup}`);"


def running(code, before=PROSE):
    return f"<!doctype html><body>{before}<script>{code}</script>"


def app_routes():
    """A single-page app with history routing, on a host that serves its shell for every path."""
    files = {"/app.js": script(ROUTER), "/views.json": Reply(json.dumps(VIEWS), type="application/json")}
    return files | {"/rye.png": Reply(status=404), "/robots.txt": Reply(status=404), "*": SHELL}


def cookie_routes():
    """/members wants the cookie that a script sets, and the one from the server, which that script overwrites."""

    def members(request):
        cookies = sorted(request.headers.get("cookie", "").split("; "))
        return Reply("Welcome", 200 if cookies == ["consent=yes", "visit=1"] else 403)

    code = "document.cookie = 'consent=yes'; document.cookie = 'visit=2';" + adds(links("/members"))
    return {"/": Reply(running(code, before=""), headers={"Set-Cookie": "visit=1"}), "/members": members}


def info_of(checked):
    with closing(sqlite3.connect(OutputDir(checked.out).files()[0])) as db:
        return RunInfo.load(db)
