import re

from tests.server import links
from tests.web.screens import BASIC, FLAG, PASSWORD, USER, button, members_only, run_shown, stored_bytes


def submit(page, url):
    page.get_by_label("Site to check").fill(url)
    page.get_by_role("button", name="Check").click()


def test_dead_links_arrive_live_and_the_run_ends_at_its_report(app, held, tab, expect):
    page = tab(app.address)
    submit(page, held.url)
    expect(page.locator("#dead .line")).to_have_text([f"{held.gone}404 not-found"])
    expect(page.locator("[data-figure=pages]")).to_have_text("1")
    held.released.set()
    expect(page.locator("h1")).to_have_text("1 thing to fix")
    page.get_by_label("Filter this report").fill("gone")
    expect(page.locator("#found")).to_contain_text("row")
    page.locator(".brand").click()
    expect(page.locator(".item.site").first).to_contain_text("1 to fix")
    page.locator(".site .key").first.click()
    page.get_by_role("link", name="Explorer", exact=True).click()
    expect(page.locator("#count")).to_have_text("2 URLs")


def test_a_cancelled_check_shows_a_partial_report(app, held, tab, expect):
    page = tab(app.address)
    submit(page, held.url)
    assert held.reached.wait(120)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("note").first).to_contain_text("This run is partial")


def test_a_bad_address_is_named_in_the_form(app, tab, expect):
    page = tab(app.address)
    submit(page, "ftp://a.test/")
    expect(page.locator("#check [role=alert]")).to_have_text(
        "Site to check: 'ftp://a.test/' is not an http or https URL"
    )


def test_a_sites_markup_stays_text_in_every_view(app, serve, tab, expect):
    markup = "&quot;'><img src=x onerror=alert(1)><script>alert(1)</script>"
    site = serve(
        {"/": f'<title>{markup}</title><a href="http://[{markup}">&lt;img src=x&gt;</a>' + links("javascript:alert(1)")}
    )
    run = app.run(url=site.url, no_external=True)["id"]
    for view, ready in ("", "h1"), ("/graph", "#count:has-text('URL')"), ("/explorer?q={text}", ".link"):
        page = tab(f"{app.origin}/runs/{run}{view}")
        expect(page.locator(ready).first).to_be_visible()
        assert page.locator("img[src=x], main script, a[href^=javascript]").count() == 0
    expect(page.locator(".group > summary .key").first).to_have_text("<img src=x>")


def test_the_form_takes_a_password_and_leaves_out_a_folder(app, serve, tab, expect):
    left_out = ["/old/a", "/café.php?id=7", "/menu.pdf", "/2031/05"]
    home = links("/a", "/old-but-fine", *left_out) + '<a href="/gone">pass --exclude</a>'
    site = serve({"/": members_only(home), "/a": members_only("Fine"), "/old-but-fine": "Fine"})
    page = tab(app.address)
    form, banner = page.locator("#check"), page.get_by_role("note").first
    submit(page, site.url)
    expect(banner).to_contain_text("asks for a login, and none was given. Use “Login”.")

    def change_settings():
        page.get_by_role("link", name="Change settings").click()
        expect(form.get_by_label("Site to check")).to_have_value(site.url)

    change_settings()
    form.get_by_label("User").fill(USER)
    form.get_by_label("Password").fill("wrong")
    form.get_by_label("Leave out").fill("'('")
    button(page, "Check").click()
    expect(form.get_by_role("alert")).to_contain_text("Leave out: bad regexp")
    expect(form.get_by_label("Leave out")).to_be_focused()
    form.get_by_label("Leave out").fill(typed := "/old/\n/café.php?id=7\n*.pdf\n/[0-9]+/[0-9]+$\n'/(a|b)c'\n'/x+y'")
    form.get_by_label("Minimum pages").fill("9")
    button(page, "Check").click()
    expect(banner).to_contain_text("refused the login that was given. Correct it with “Login”.")

    change_settings()
    expect(form.get_by_role("status")).to_contain_text("That run had a login")
    expect(form.get_by_label("Leave out")).to_have_value(typed.replace("'/(a|b)c'", "/(a|b)c"))
    form.get_by_label("User").fill(USER)
    form.get_by_label("Password").fill(PASSWORD)
    form.get_by_label("Cookie or headers").fill("theme=dark:blue\nX-Team: a=b")
    button(page, "Check").click()
    expect(banner).to_contain_text("The site has 3 pages, and “Minimum pages” asks for 9.")
    expect(page.locator("#skipped summary")).to_have_text(re.compile("Left out by “Leave out” or “Keep to”.*4 links"))
    assert [site.requests[-1].headers[name] for name in ("cookie", "x-team")] == ["theme=dark:blue", "a=b"]
    # Only whole commands, and the site's own words, still have flags.
    page.locator(".command").evaluate_all("commands => commands.forEach((each) => each.remove())")
    assert not FLAG.search(page.locator("main").text_content().replace("pass --exclude", ""))
    expect(page.locator("#broken")).to_contain_text("pass --exclude")
    page.goto(f"{app.origin}/runs/{run_shown(page)}/explorer?q=reason:excluded")
    expect(page.locator("#rows")).to_contain_text("Left out by “Leave out”")
    expect(banner).to_contain_text("“Minimum pages”")
    assert not any(secret.encode() in stored_bytes(app.folder) for secret in (PASSWORD, BASIC))


def test_a_password_with_a_slash_is_not_taken_for_a_host(app, serve, tab, expect):
    site, page = serve({}), tab(app.address)
    submit(page, site.url.replace("//", "//ann:12/s4lt@"))
    expect(page.locator("#check [role=alert]")).to_contain_text(re.compile("^Site to check: .* and use “Login”, or"))
    assert "s4lt" not in page.locator("#check [role=alert]").text_content()


def test_a_double_click_starts_one_run_and_a_map_is_no_check(app, serve, tab, expect):
    site = serve({"/": links("/a"), "/a": "Fine"})
    page = tab(app.address)
    page.get_by_label("Site to check").fill(site.url)
    button(page, "Check").evaluate("button => { button.click(); button.click(); }")
    expect(page.locator("h1")).to_have_text("No broken links")
    report, site.routes["/"] = page.url, links("/a", "/gone")

    page.goto(app.address)
    page.get_by_label("Site to map").fill(site.url)
    button(page, "Run").click()
    expect(page.locator("#count")).to_contain_text("3 URLs")
    expect(page.locator(".tabs a")).to_have_text(["Explorer", "Graph"])

    page.goto(report)
    button(page, "Check again").dblclick()
    expect(page.locator(".history .figures .new dd")).to_have_text("1")
    kinds = [run["kind"] for run in app.get("/api/runs").json["runs"] if run["start"] == [site.url]]
    assert kinds == ["check", "map", "check"]
