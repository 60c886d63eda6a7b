"""How few words make a page a shell. The crawl needs these without the HTML parser, which is slow to import."""

WORDS_IN_A_SHELL = 30  # A shell may ask its visitor to enable JavaScript, but real content takes more words.
WORDS_WHILE_LOADING = 8  # A placeholder such as "Loading, please wait" fits in this many words.
