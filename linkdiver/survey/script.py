"""The user's own script: a file that holds one JavaScript function."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

from linkdiver.errors import InputError
from linkdiver.options.text_file import read_text

EXPORT = re.compile(r"^[ \t]*(export\s+default\b|module\.exports\s*=)", re.MULTILINE)
LAST_SEMICOLON = re.compile(r";(?=[ \t]*(//.*)?(\n[ \t]*(//.*)?)*\Z)")
# JSON is made in the page, so that the result is what JSON.stringify would give the script's author.
CALL = """async () => { try { const script = (%s
);  return JSON.stringify({ result: (await (typeof script === "function" ? script() : script)) ?? null });
} catch (error) { return JSON.stringify({ error: String(error) }); } }"""
COMPILE = """try { new vm.Script(fs.readFileSync(0, "utf8"), { filename: "line" }); }
catch (error) { console.log(`${error.stack.split("\\n")[0].replace(":", " ")}: ${error}`); }"""


def read_script(file: Path) -> str:
    """An expression for Playwright to evaluate. A syntax error is found now, not on every page."""
    from playwright._impl._driver import compute_driver_executable

    source = LAST_SEMICOLON.sub("", EXPORT.sub("", read_text(file), count=1))
    call = CALL % source
    node, _ = compute_driver_executable()
    if fault := subprocess.run([node, "-e", COMPILE], input=call, capture_output=True, encoding="utf-8").stdout:
        raise InputError(f"{file}: {fault.strip()}; expected one function, such as `() => document.title`")
    return call


def read_result(returned: Any) -> dict[str, Any]:
    """Trusts nothing of what was returned, since the page could have replaced JSON.stringify."""
    try:
        answer = json.loads(returned, parse_constant=lambda _: None)
        return {"error": str(answer["error"])} if "error" in answer else {"result": answer.get("result")}
    except (TypeError, ValueError, AttributeError, RecursionError):
        return {"error": "the result is not JSON"}
