"""How each browser is started: sandboxed, quiet, and with no way onto the network but a context's proxy."""

import os
import re
import socket
from collections.abc import Mapping
from typing import Any

from linkdiver.browser.finder import Browser, find_browsers, how_to_install
from linkdiver.errors import InputError
from linkdiver.model import limits
from linkdiver.model.printable import printable
from linkdiver.scratch import Scratch

# Chromium heeds only the last --disable-features, so ours must repeat Playwright's.
PLAYWRIGHTS_DISABLED = (
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "DialMediaRouteProvider", "Translate"),
    *("GlobalMediaControls", "HttpsUpgrades", "LensOverlay", "MediaRouter", "PaintHolding", "OptimizationHints"),
    *("ThirdPartyStoragePartitioning", "BlockOriginHeaderModificationOnRedirect", "NetworkTimeServiceQuerying"),
    *("AvoidCorsURLLoaderRestartOnRedirect", "AutoDeElevate", "AimEnabled", "msForceBrowserSignIn"),
    "msEdgeUpdateLaunchServicesPreferredVersion",
)
# These make processes and frames ahead of need, which is two thirds of the cost of a context.
WASTEFUL = (
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "PreloadTopChromeWebUI"),
    *("SpareRendererForSitePerProcess", "RenderDocument"),
)
CHROMIUM_SWITCHES = (
    f"--disable-features={','.join(PLAYWRIGHTS_DISABLED + WASTEFUL)}",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
FIREFOX_PREFERENCES = {
    "network.proxy.allow_hijacking_localhost": True,  # or loopback would go round the proxy
    "network.proxy.failover_direct": False,
    "network.dns.disablePrefetch": True,
    "network.http.http3.enable": False,
    "media.peerconnection.ice.proxy_only": True,
    "dom.disable_open_during_load": True,  # the pop-up blocker
    "dom.ipc.processCount.webIsolated": 64,  # a process for each tab of a site, so an endless script stops only its own
    "dom.ipc.processReuse.unusedGraceMs": 0,  # and no other tab inherits that process
    "network.protocol-handler.external-default": False,  # mailto: and the like start no other program
    "dom.security.https_first": False,  # load the URL that was asked for
}
# The first of these that is found in Playwright's account of a failed start gives the cause.
CAUSES = (
    (
        "sandboxing failed|No usable sandbox|SUID sandbox|Failed to move to new namespace",
        "it has no usable sandbox (allow it user namespaces, or install Google Chrome)",
    ),
    ("Missing X server|XServer|no DISPLAY|cannot open display", "it has no display"),
    (r"\[err\] \[[^]]*FATAL[^]]*\] *(.+)", r"\1"),
    (r"\A(?s:.*)\[err\] *(\S.*)", r"\1"),  # the last line that the browser wrote
    (r"exitCode=(\d+)", r"it exited with status \1"),
    (r"signal=(SIG\w+)", r"it was ended by \1"),
    (r"(.+)", r"\1"),
)


def browsers_to_try(name: str | None, path: str | None = None) -> list[Browser]:
    """Raises InputError if there is none."""
    if not (browsers := list(find_browsers(name, path))):
        raise InputError(how_to_install(name))
    return browsers


def why_none_started(failures: Mapping[Browser, BaseException]) -> str:
    r"""Playwright's first line says only that the browser has closed, so the cause is taken from its log.

    >>> log = "Browser has been closed\n[pid=7][err] libnss3.so is missing\n[pid=7] <process did exit: exitCode=127>"
    >>> why_none_started({Browser("chromium", "/bin/chrome"): Exception(log)})
    '/bin/chrome: libnss3.so is missing'
    """
    return "; ".join(f"{browser.path or browser.name}: {_cause(str(error))}" for browser, error in failures.items())


def _cause(log: str) -> str:
    causes = (found.expand(cause) for pattern, cause in CAUSES if (found := re.search(pattern, log)))
    return printable(next(causes, "it does not answer").strip())[: limits.TEXT_LENGTH]


class Launch:
    """Start the browser with `options`, and close this once it has ended."""

    def __init__(self, browser: Browser) -> None:
        self.name, self._scratch = browser.name, Scratch()
        self._dead_end = socket.socket()  # bound but never listening, so that it refuses every connection
        self._dead_end.bind(("127.0.0.1", 0))
        dead_end = f"socks5://127.0.0.1:{self._dead_end.getsockname()[1]}"
        self.options = launch_options(browser, dead_end, str(self._scratch.path))

    def close(self) -> None:
        self._dead_end.close()
        self._scratch.close()


def launch_options(browser: Browser, dead_end: str, scratch: str) -> dict[str, Any]:
    """Playwright's launch options. `dead_end` is the proxy for all that the browser requests on its own account."""
    options: dict[str, Any] = {
        "executable_path": browser.path,
        "proxy": {"server": dead_end},
        "artifacts_dir": scratch,
        "env": os.environ | {"TMPDIR": scratch},  # a browser that is killed cannot tidy up
        "handle_sigint": False,  # Ctrl-C reaches the driver too, but the crawl decides when to stop
    }
    if browser.name == "firefox":
        stock = {"channel": "moz-firefox"} if browser.path else {}
        return options | stock | {"firefox_user_prefs": FIREFOX_PREFERENCES}
    return options | {
        "args": list(CHROMIUM_SWITCHES),
        "ignore_default_args": ["--disable-popup-blocking"],
        "chromium_sandbox": os.geteuid() != 0,  # Chromium refuses to sandbox root
    }
