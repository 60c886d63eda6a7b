"""A generated site with redirects, anchors and broken links, whose pages can be reached in many orders."""

from tests.server import Reply, links, redirect


def tangle(pages):
    """The route for every path. The pages are /0, /1 and so on."""

    def page(request):
        if not request.target[1:].isdigit():
            return Reply(status=404)
        number = int(request.target[1:])
        if number % 17 == 5:
            return redirect(f"/{number + 1}", 301)
        onward = [(number * 3 + step) % pages for step in (1, 2, 3)]
        return f"<p id=s{number % 2}>" + links(*onward, f"{onward[0]}#s1", f"gone-{number % 7}")

    return page
