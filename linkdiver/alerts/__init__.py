"""Tells people what a run found: by mail, in a chat tool or at a webhook."""
