from tests.server import links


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
    expect(page.locator(".run").first).to_contain_text("1 to fix")
    page.locator(".run .key").first.click()
    page.get_by_role("link", name="Explorer").click()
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
    expect(page.locator("#check [role=alert]")).to_have_text("url: 'ftp://a.test/' is not an http or https URL")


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
