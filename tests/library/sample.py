"""A page with one link of every kind."""

BASE, MAP, MAIL = "https://bakery.test/shop/", "https://maps.test/embed", "mailto:hi@bakery.test"
SAMPLE = f"""
<head><base href="{BASE}"> <link rel="stylesheet" href="/theme"> <link rel="icon" href="fav.png">
<link rel="alternate" href="fr.html"> <script src="app.js"></script>
<script type="text/x-template" src="row.tpl"></script></head>
<body><img src="/photo?id=7"> <audio src="jingle.mp3"></audio> <video><source src="tour.mp4" type="video/mp4"></video>
<iframe src="{MAP}"></iframe> <a href="bread">1</a> <a href="bread">2</a> <a href="rye.jpg">3</a>
<a href="print.css">4</a> <a href="old.js">5</a> <a href="{MAIL}">6</a> <a href="#top">7</a></body>
"""
RESOURCES = f"/theme fav.png fr.html app.js row.tpl /photo?id=7 jingle.mp3 tour.mp4 {MAP}"
HYPERLINKS = f"bread bread rye.jpg print.css old.js {MAIL}"
URLS = f"{BASE} {RESOURCES} {HYPERLINKS}".split()

# Each kind's URLs, and those left with strict=True where that makes a difference.
KINDS = {
    "image": ("fav.png /photo?id=7 rye.jpg", "/photo?id=7"),
    "audio": ("jingle.mp3", None),
    "video": ("tour.mp4", None),
    "stylesheet": ("/theme print.css", "/theme"),
    "javascript": ("app.js old.js", "app.js"),
    "script": ("app.js row.tpl old.js", "app.js row.tpl"),
    "html": (f"{BASE} fr.html {MAP} bread bread", MAP),
    "webpage": (f"{BASE} {MAP} bread bread", MAP),
    "hyperlink": (HYPERLINKS, None),
    "resource": (RESOURCES, None),
    "weblink": (" ".join(URLS[:-1]), None),
}


def urls_of(kind, strict):
    loose, tight = KINDS[kind]
    return (tight if strict and tight else loose).split()
