"""The web app and the REST API. Crawls and queries run in other processes, so that each can be stopped."""
