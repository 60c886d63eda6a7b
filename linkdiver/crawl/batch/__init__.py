"""What the checks of several sites share through a folder: the replies of external links, and each host's limit."""
