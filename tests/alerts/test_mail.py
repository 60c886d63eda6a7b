"""Mail, against a real SMTP server."""

import ssl

import lxml.html

from tests.command import linkdiver
from tests.server import links

PASSWORD = "p@ss/w0rd#?%41"


def text_of(mail):
    return " ".join(mail.get_body(("plain",)).get_content().split())


def report_of(mail):
    return next((part.get_payload(decode=True).decode() for part in mail.iter_attachments()), None)


def secure_server(mail_server, authority):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    server = mail_server(tls=context, password=PASSWORD)
    return server, f"mailtos://ann:${{PASSWORD}}@127.0.0.1:{server.port}?from=links@bakery.test&to=ann@bakery.test"


def test_a_mail_waits_for_a_renewed_password_and_carries_the_report(serve, check, mail_server, authority):
    server, address = secure_server(mail_server, authority)
    site = serve({"/": '<a href="/sourdogh">&lt;img src=x&gt; Brød</a>' + links("/sourdough"), "/sourdough": "Fine"})
    flags = site.url, "--notify", address, "--report-url", "https://links.test/"
    checked = check(*flags, env=authority.env | {"PASSWORD": "expired-s4lt"})
    said = "notify (mailtos://…) failed: the mail server refused the user name or password (535); the next run will"
    assert (checked.status, said in checked.stderr, "s4lt" in checked.stderr) == (1, True, False)
    assert check(*flags, env=authority.env | {"PASSWORD": PASSWORD}).stderr == ""
    [mail] = server.mails["ann@bakery.test"]
    assert mail["Subject"] == f"linkdiver: {site.url}: 1 new, 0 still broken, 0 fixed"
    assert mail["From"].addresses[0].addr_spec == "links@bakery.test"
    for words in "This comes late", "first check", f"{site.url}sourdogh (not-found)", f"Try {site.url}sourdough":
        assert words in text_of(mail)
    page = lxml.html.fromstring(mail.get_body(("html",)).get_content())
    assert (page.xpath("//a/@href"), page.xpath("//img")) == ([site.url, "https://links.test/"], [])
    assert "<img src=x> Brød" in page.text_content()
    assert report_of(mail) == (checked.out / "report.html").read_text()


def test_owners_hear_only_their_own_news_and_notify_always_hears_every_run(serve, check, mail_server, tmp_path):
    server = mail_server()
    site = serve({"/": links("api/", "shop/"), "/api/": links("/lost-call", "/both"), "/shop/": links("/")})
    (tmp_path / "linkdiver.toml").write_text(f"""
        notify = "{server.address("all@b.test")}"
        notify-always = true
        [owners]
        "/api/" = "API"
        "/shop/" = "shop"
        [notify-owners]
        api = ["{server.address("api@b.test")}", "{server.address("all@b.test")}"]
        shop = "{server.address("shop@b.test")}"
        """)

    def night():
        server.mails.clear()
        assert "failed" not in check(site.url).stderr
        assert all(len(mails) == 1 for mails in server.mails.values())
        return {recipient.partition("@")[0]: mail for recipient, [mail] in server.mails.items()}

    assert night().keys() == {"all", "api"}
    site.routes["/shop/"] = links("/both", "/lost-cart")
    heard = night()
    assert heard.keys() == {"all", "shop"}
    assert heard["all"]["Subject"].endswith(": 2 new, 2 still broken, 0 fixed")
    assert heard["shop"]["Subject"].endswith("(shop): 2 new, 0 still broken, 0 fixed")
    for shown in text_of(heard["shop"]), report_of(heard["shop"]):
        assert "lost-cart" in shown and "/both" in shown and "lost-call" not in shown
    assert "/api/" not in text_of(heard["shop"])
    site.routes["/api/"] = links("/both")
    assert night()["api"]["Subject"].endswith("(api): 0 new, 1 still broken, 1 fixed")
    [(recipient, mail)] = night().items()
    assert (recipient, "Still broken" in text_of(mail), "lost-cart" in text_of(mail)) == ("all", True, True)


def test_a_refused_recipient_or_attachment_costs_the_others_nothing(serve, check, mail_server):
    server, strict = mail_server(), mail_server(data_size_limit=10_000)
    server.replies = {"bob@b.test": "550 No such user", "eve@b.test": "550 No such user"}
    site = serve({"/": links("first")})
    addresses = server.address("ann@b.test,bob@b.test"), server.address("cy@b.test", "&cc=eve@b.test")
    flags = [word for address in (*addresses, strict.address("dee@b.test")) for word in ("--notify", address)]
    said = check(site.url, *flags).stderr
    assert "notify 1 (mailto://…) failed: the mail server refused a recipient (550)" in said and "cc" in said
    site.routes["/"] = links("first", "second")
    check(site.url, *flags)
    assert {name: len(mails) for name, mails in server.mails.items()} == {"ann@b.test": 2, "cy@b.test": 2}
    assert [(report_of(mail), "attached" in text_of(mail)) for mail in strict.mails["dee@b.test"]] == [
        (None, False)
    ] * 2
    del server.replies["bob@b.test"]
    check(site.url, *flags)
    assert {name[:3]: len(mails) for name, mails in server.mails.items()} == {"ann": 2, "bob": 2, "cy@": 2}


def test_a_sample_goes_to_each_address_and_each_is_reported(serve, mail_server, authority, tmp_path):
    (server, address), hook, gone = secure_server(mail_server, authority), serve({"*": "ok"}), serve({})
    (tmp_path / "c.toml").write_text(
        f'header = ["X-Key: ${{UNSET}}"]\nnotify = "{address}"\n'
        '[owners]\n"/" = "web"\n[notify-owners]\nweb = "${HOOK}"'
    )
    env = authority.env | {"PASSWORD": PASSWORD, "HOOK": hook.url}
    tried = linkdiver("notify", "--test", "--config", "c.toml", "--webhook", gone.url + "s4lt", cwd=tmp_path, env=env)
    assert (tried.returncode, tried.stderr) == (1, "")
    assert tried.stdout.splitlines() == [
        "notify (mailtos://…): arrived",
        "webhook (http://…): failed: status 404",
        "notify-owners.web (${HOOK}): arrived",
    ]
    [mail] = server.mails["ann@bakery.test"]
    assert "This is a test" in text_of(mail) and report_of(mail) and b"This is a test" in hook.requests[0].body
    assert linkdiver("notify", "--test", "--webhook", hook.url, cwd=tmp_path).returncode == 0
    assert linkdiver("notify", "--test", cwd=tmp_path).returncode == 2
    assert not (tmp_path / "linkdiver-out").exists()
