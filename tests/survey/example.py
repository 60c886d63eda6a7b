"""One survey's results in each of the three formats."""

RAW = """\
site:bakery.test
https://www.bakery.test/
  bounds(40,612.5,560,315)|https://video.test/embed/42
  hidden-by-display;bounds(0,0,0,0)|about:blank
incomplete:https://www.bakery.test/shop
  bounds(900,80,150,125);matrix(0.5,0,0,0.5,0,0);filter;mask;clipPath|https://ads.test/slot
skipping-error:https://old.bakery.test/
"""

CONVERTED = """{"sites": [{"hostname": "bakery.test", "url": "http://bakery.test/", "pages": [
  {"url": "https://www.bakery.test/", "subdocs": [
    {"url": "https://video.test/embed/42", "sameOrigin": false, "bounds": {"x": 40, "y": 612.5, "w": 560, "h": 315}},
    {"url": "about:blank", "sameOrigin": true, "isDisplayNone": true, "bounds": {"x": 0, "y": 0, "w": 0, "h": 0}}]},
  {"url": "https://www.bakery.test/shop", "incomplete": true, "subdocs": [
    {"url": "https://ads.test/slot", "sameOrigin": false, "bounds": {"x": 900, "y": 80, "w": 150, "h": 125},
     "transform": "matrix(0.5,0,0,0.5,0,0)", "filter": true, "mask": true, "clipPath": true}]},
  {"url": "https://old.bakery.test/", "error": true, "subdocs": []}],
  "skipCounts": {"timeout": 0, "crashed": 0, "error": 1, "incomplete": 1}}]}"""

DIRECT = """[{"hostname": "bakery.test", "pages": [
  {"url": "https://www.bakery.test/", "subdocs": [
    {"url": "https://video.test/embed/42", "bounds": {"x": 40, "y": 612.5, "w": 560, "h": 315}},
    {"url": "about:blank", "isDisplayNone": true, "bounds": {"x": 0, "y": 0, "w": 0, "h": 0}}]},
  {"url": "https://www.bakery.test/shop", "loadNotComplete": true, "subdocs": [
    {"url": "https://ads.test/slot", "bounds": {"x": 900, "y": 80, "w": 150, "h": 125},
     "transform": "matrix(0.5,0,0,0.5,0,0)", "hasFilter": true, "hasMask": true, "hasClipPath": true}]},
  {"url": "https://old.bakery.test/", "error": true, "subdocs": []}]}]"""
