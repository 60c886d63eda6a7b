"""Which scripts are evidence that a missing anchor may exist, and for how long an answer is remembered."""

import threading
from zlib import crc32

from tests.browser.browsers import needs_browser
from tests.render.sites import NO_BROWSER, PROSE, adds, info_of, running, script
from tests.server import Reply, links, redirect

HEADING = "document.querySelector('h2')"
BODY = PROSE + "<h2>Rye 2</h2>"
# It is wrapped as jQuery is, and like jQuery it can do anything but does nothing unless asked.
LIBRARY = """/*! jQuery v3.7.1 */
!function(e,t){"object"==typeof module&&module.exports?module.exports=e.document:t(e)}(window,function(w){
  w.$=s=>{const e=s[0]=="<"?document.createElement(/\\w+[^}]?/.exec(s)[0].replace(/[>(]/,"")):document.querySelector(s),
    q={attr(k,v){for(const[a,b]of Object.entries(v?{[k]:v}:k))e.setAttribute(a,b);return q},
       html(h){e.innerHTML=h},load(u){fetch(u).then(r=>r.text()).then(q.html)}};return q}});"""
FILES = {
    "/make.js": script(f"{HEADING}.id = 'rye-2'"),
    "/moved.js": redirect("/make.js"),
    "/imports.js": script("export * from './make.js'"),
    "/name.js": script("export default 'rye-2'"),
    "/data.js": script("""var parts = ["<p id=\\"rye-2\\">"];"""),
    "/index.js": script('words = [{"l": "id"}, {"l": "fetch(url)"}]; window.show?.();'),
    "/lib/loader.js": script(
        "function add(tag, file) { let s = document.createElement(tag); s.src = root + file; document.head.append(s) }"
        "function start() { add('script', '../index.js') }"
    ),
    "/library.js": script(LIBRARY),
    "/joined.js": script(LIBRARY + "$('h2').attr('id', 'rye-' + 2)"),
    "/bundle.js": script(f"/*! jQuery v3.7.1 */!function(e){{ {HEADING}.id = e }}('rye-2')"),
    "/leave.js": script("location.replace('/other' + location.hash)"),
    "/search.js": script("onkeydown = () => { location.href = '/search' }"),
    "/part": '<p id="rye-2">',
    "/other": '<p id="rye-2">',
    "/child": f"<script>parent.{HEADING}.id = 'rye-2'</script>",
}


def inline(code, markup=""):
    return running(code, BODY + markup)


def loading(source, code="", type=""):
    return inline(code, f'<script type="{type}" src="{source}"></script>')


def module(code, markup=""):
    return f"{BODY}{markup}<script type=module>{code}</script>"


MAKERS = {
    "literal": inline(f"{HEADING}.id = 'rye-2'"),
    "joined": inline(f"{HEADING}.id = 'r' + 'ye' + '-' + (1 + 1)"),
    "slugged": inline(f"h = {HEADING}; h.id = h.textContent.toLowerCase().replace(/ /g, '-')"),
    "counted": inline("[...document.body.children].forEach((e, i) => e.id = `rye-${i + 1}`)"),
    "reversed": inline(f"{HEADING}.id = '2-eyr'.split('').toReversed().join('')"),
    "chosen": inline(f"{HEADING}.id = 'a' == 'b' ? 'c' : 'rye-2'"),
    "changed": inline(f"{HEADING}.id = 'oat-2'\n.replace('oat', 'rye')"),
    "appended": inline("rye.id += '-2'", '<p id="rye">'),
    "escaped": inline(f"{HEADING}.id = '\\x72ye-2'"),
    "unpacked": inline(f"h = {HEADING}; [h.id] = ['rye-2']"),
    "attribute": inline(f"{HEADING}.setAttribute('ID', ['rye', 2].join('-'))"),
    "computed attribute": inline(f"{HEADING}.setAttribute('di'[1] + 'd', 'rye-2')"),
    "subscript": inline(f"{HEADING}['i' + 'd'] = 'rye-2'"),
    "key in a variable": inline(f"const key = 'id'; {HEADING}[key] = 'rye-2'"),
    "assigned": inline(f"const id = 'rye-2'; Object.assign({HEADING}, {{id}})"),
    "from JSON": inline(
        f"Object.assign({HEADING}, JSON.parse(data.text))", '<script id=data type=text/json>{"id": "rye-2"}</script>'
    ),
    "data attribute": inline("for (k in box.dataset) box[k] = box.dataset[k]", '<p id=box data-id="rye-2">'),
    "named": inline("document.querySelector('a').name = 'rye-2'", "<a></a>"),
    "markup": inline(adds('<p id="rye-2">')),
    "computed markup": inline("n = 'rye-2'; document.write('<a name=' + n + '></a>')"),
    "spaced markup": inline(adds('<p ID = "rye-2">')),
    "placeholder": inline("""document.write('<p id="NAME">'.replace('NAME', 'rye-2'))"""),
    "rewritten": inline("box.innerHTML = box.innerHTML.replace('oat', 'rye')", '<p id=box><b id="oat-2">'),
    "base64": inline("document.write(atob('PHAgaWQ9InJ5ZS0yIj4='))"),
    "percent": inline("document.write(decodeURIComponent('%3Cp%20id%3D%22rye-2%22%3E'))"),
    "evaluated": inline("Function(box.title)()", "<p id=box title=\"box.id = 'rye-' + 2\">"),
    "template": inline("document.body.append(t.content.cloneNode(true))", '<template id=t><p id="rye-2"></template>'),
    "filled template": inline(
        "document.write(t.text.replace('{{n}}', 'rye-2'))", '<script id=t type=text/html><p id="{{n}}"></script>'
    ),
    "comment": inline("box.innerHTML = box.firstChild.data", '<p id=box><!--<b id="rye-2">-->'),
    "text": inline("box.innerHTML = box.textContent", "<p id=box>&lt;b id=&quot;rye-2&quot;&gt;</p>"),
    "custom element": inline(
        "customElements.define('x-y', class extends HTMLElement { connectedCallback() { this.id = this.title } })",
        '<x-y title="rye-2"></x-y>',
    ),
    "handler": inline("", "<img src='data:,' onerror=\"this.id = 'rye-2'\">"),
    "hash": inline(f"(onhashchange = () => {HEADING}.id = location.hash.slice(1))()"),
    "fetched": inline(f"fetch('/part').then(r => r.text()).then(t => {HEADING}.innerHTML = t)"),
    "XHR": inline("x = new XMLHttpRequest; x.open('GET', '/part', false); x.send(); document.write(x.response)"),
    "external": loading("/make.js"),
    "redirected": loading("/moved.js"),
    "data URL": loading("data:text/javascript,document.body.id='rye-2'"),
    "data script": loading("/data.js", "document.write(parts[0])"),
    "imported": loading("/imports.js", type="module"),
    "imported name": module(f"import name from '/name.js'; {HEADING}.id = name"),
    "imported late": module("await import('/ma' + 'ke.js')"),
    "import map": module("import 'x'", '<script type=importmap>{"imports": {"x": "/make.js"}}</script>'),
    "added script": inline("s = document.createElement('script'); s.src = '/make.js'; document.head.append(s)"),
    "computed script": inline("s = document.createElement('script'); s.src = `/${'make'}.js`; document.head.append(s)"),
    "written script": inline("document.write('<' + 'script src=/make.js><' + '/script>')"),
    "another's loader": loading("/lib/loader.js", "root = '/lib/'; add('script', '../make.js')"),
    "library attribute": loading("/library.js", "$('h2').attr('id', 'rye-2')"),
    "library object": loading("/library.js", "$('h2').attr({id: 'rye-2'})"),
    "library markup": loading("/library.js", "$('h2').html(\"<b id='rye-2'>\")"),
    "library load": loading("/library.js", "$('h2').load('/part')"),
    "after a library": loading("/joined.js"),
    "under a library's banner": loading("/bundle.js"),
    "frame": inline("", '<iframe src="/child"></iframe>'),
    "sent on": loading("/leave.js"),
}
BYSTANDERS = {
    "empty": inline(""),
    "reading": inline(f"if ({HEADING}.id == {HEADING}.getAttribute('id')) document.querySelector('[id=a]')"),
    "other names": inline(f"{HEADING}.id = 'oat-' + 2;" + adds('<p id="menu">')),
    "unnamed markup": inline(f"h = {HEADING}; h.outerHTML = '<div>' + h.outerHTML + '</div>'"),
    "scrolling": inline("onhashchange = () => document.getElementById(location.hash.slice(1))?.scrollIntoView()"),
    "commented": inline("// fetch(id)\n/* a.id = b */"),
    "near name": inline("", '<p id="rye"><p data-id="rye-">'),
    "library": loading("/library.js", "$('h2').attr('title', 'Rye')"),
    "search box": loading("/search.js"),
    "search index": loading("/lib/loader.js", "root = '/lib/'; start()"),
    "lost script": loading("/lost.js"),
}
HAS_ANCHOR = "document.querySelector('#rye-2, a[name=rye-2]')"


def test_every_way_to_make_an_anchor_is_evidence_and_other_scripts_are_not(serve, check, chromium):
    cases = MAKERS | BYSTANDERS
    hrefs = {name: f"/{number}#rye-2" for number, name in enumerate(cases)}
    site = serve(FILES | {f"/{n}": page for n, page in enumerate(cases.values())} | {"/": links(*hrefs.values())})
    # Without a browser, the verdict shows whether one was wanted.
    findings = check(site.url, env=NO_BROWSER).findings
    assert site.hits["/library.js"] == 2, "once as a link, and once for all the pages that load it"
    assert {name: findings[href] for name, href in hrefs.items()} == (
        dict.fromkeys(MAKERS, "warning missing-anchor") | dict.fromkeys(BYSTANDERS, "broken missing-anchor")
    )
    with chromium.new_context() as context:
        page = context.new_page()
        for name, href in hrefs.items():
            page.goto(site.origin + href)
            if name in MAKERS:
                page.wait_for_function(HAS_ANCHOR)
            else:
                assert not page.evaluate(HAS_ANCHOR), name


def test_a_script_that_fails_is_evidence_but_one_that_the_browser_may_not_load_is_not(serve, check):
    other = serve({"/make.js": FILES["/make.js"]}, host="127.0.0.2")
    pages = {"/failing": loading("/down.js"), "/foreign": loading(other.url + "make.js")}
    site = serve(pages | {"/": links("/failing#rye-2", "/foreign#rye-2"), "/down.js": Reply(status=403)})
    findings = check(site.url, "--no-external", env=NO_BROWSER).findings
    assert (findings["/failing#rye-2"], findings["/foreign#rye-2"]) == (
        "warning missing-anchor",
        "broken missing-anchor",
    )
    assert not other.hits
    assert check(site.url, env=NO_BROWSER).findings["/foreign#rye-2"] == "warning missing-anchor"


class Tagged:
    """A site whose replies have ETags. `sent` lists the bodies that it has sent."""

    def __init__(self, serve, files):
        self.files, self.sent = files, []
        self.url = serve(dict.fromkeys(files, self._answer)).url

    def _answer(self, request):
        text = self.files[request.target]
        if (tag := f'"{crc32(text.encode())}"') == request.headers.get("if-none-match"):
            return Reply(status=304)
        self.sent.append(request.target)
        return Reply(text, type="text/javascript" if ".js" in request.target else "text/html", headers={"ETag": tag})


def test_no_evidence_is_remembered_until_the_page_or_a_script_changes(serve, check):
    site = Tagged(serve, {"/": links("/page#rye-2"), "/page": loading("/a.js"), "/a.js": "let a"})

    def night(changes):
        site.files |= changes
        site.sent.clear()
        return check(site.url, env=NO_BROWSER).findings["/page#rye-2"].split()[0]

    assert night({}) == "broken"
    assert (night({}), site.sent) == ("broken", [])
    assert night({"/a.js": "document.body.id = name"}) == "warning"
    assert night({"/a.js": "let b"}) == "broken"
    assert night({"/page": loading("/a.js", "document.body.id = name")}) == "warning"


@needs_browser
def test_the_browsers_answer_is_remembered_until_the_data_that_it_loaded_changes(serve, check):
    code = f"fetch('/part').then(r => r.text()).then(t => {HEADING}.innerHTML = t)"
    files = {"/": links("/page#rye", "/page#oat"), "/page": loading("/a.js"), "/a.js": code}
    site = Tagged(serve, files | {"/part": '<a id="rye" href="/found">Rye</a>', "/found": "Found"})
    first = check(site.url).findings
    assert (first["/page#rye"], first["/page#oat"]) == ("ok ok", "broken missing-anchor")
    assert first["/found"] == "ok ok"
    for _ in range(2):
        site.sent.clear()
        again = check(site.url, env=NO_BROWSER)
        assert (again.findings, info_of(again).notes, site.sent) == (first, [], [])
    site.files["/part"] = '<p id="oat">'
    assert check(site.url).findings == {"/page#rye": "broken missing-anchor", "/page#oat": "ok ok", "/a.js": "ok ok"}
    site.files["/part"] = ""
    assert check(site.url, env=NO_BROWSER).findings["/page#oat"] == "warning missing-anchor"


@needs_browser
def test_a_page_is_rendered_while_the_crawl_still_runs(serve, check):
    has_run = threading.Event()

    def chain(request):
        """It goes on until the browser has run the script, or for far longer than that should take."""
        number = int(request.target.removeprefix("/")) if request.target[1:].isdigit() else None
        if number is None:
            return Reply(status=404)
        is_over = has_run.wait(0.5 if number > 200 else 0) or number == 400
        return f"Part {number} " + links("/late#end" if is_over else f"/{number + 1}")

    page = inline(f"fetch('/ran'); {HEADING}.id = 'rye-2'")
    routes = {"/": links("/page#rye-2", "/0"), "/page": page, "/late": inline(adds('<p id="end">')), "*": chain}
    site = serve(routes | {"/ran": lambda _: has_run.set() or ""})
    checked = check(site.url, "--max-depth", 1000)
    assert "/400" not in site.hits
    assert (checked.findings["/page#rye-2"], checked.findings["/late#end"]) == ("ok ok", "ok ok")
