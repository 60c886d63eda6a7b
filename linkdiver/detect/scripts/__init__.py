"""Guesses which anchors a page's scripts could make, without running them. In doubt, they could make any."""
