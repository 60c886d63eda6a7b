-- One run. `PRAGMA user_version` holds the format's version.
-- A link has no row of its own. Its id is its document's id times 2^32, plus its place in that document, from 0.

-- The fields of `RunInfo`, each as JSON.
CREATE TABLE info (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

------ Written during the crawl

-- A URL without its fragment, after --remap and --strip-param. One without an outcome has not been requested.
CREATE TABLE targets (id INTEGER PRIMARY KEY, url TEXT NOT NULL);

-- What one request gave. Each hop of a redirect is a target of its own.
CREATE TABLE outcomes (
    target INTEGER PRIMARY KEY REFERENCES targets,
    status INTEGER,            -- 0: tried, no reply. NULL: not requested after all
    content_type TEXT,         -- 'none' if the header was absent
    location TEXT,             -- where a redirect leads; with status 200, the main address of the same file
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL,
    detail TEXT,               -- what went wrong, in the words of the network or the parser
    need INTEGER NOT NULL,     -- the Need that the request met
    etag TEXT,                 -- validators, kept only if they can tell versions apart
    last_modified TEXT,
    fetched REAL NOT NULL,     -- when the target was last downloaded, in Unix time. One that was given up on keeps
                               -- the time of its last verdict, or has 0
    size INTEGER,              -- of the body in bytes, as read or else as declared
    seconds REAL,              -- how long that download took; NULL for a file
    content TEXT               -- what the body of a successful reply is: a `Content` as JSON
);

-- The places that a fragment can name in an HTML target or a PDF, crawled or not.
CREATE TABLE anchors (
    target INTEGER PRIMARY KEY REFERENCES targets,
    refresh TEXT,              -- where an instant <meta refresh> leads
    has_scripts INTEGER NOT NULL,
    names TEXT NOT NULL        -- a JSON list
);

-- Which anchors a page's scripts could make, or that a browser showed it. It is deleted when the page is read again.
CREATE TABLE script_answers (
    target INTEGER PRIMARY KEY REFERENCES targets,
    answer TEXT NOT NULL       -- an `Answer` as JSON
);

-- What holds links: a crawled page, stylesheet, sitemap, feed, manifest or PDF.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    target INTEGER NOT NULL REFERENCES targets,
    kind TEXT NOT NULL,        -- page, stylesheet, sitemap, feed, manifest, pdf or list
    link_count INTEGER NOT NULL,
    file TEXT,                 -- its path in a checked folder
    title TEXT,
    canonical TEXT,
    noindex INTEGER NOT NULL DEFAULT 0,
    -- Filled in at the end:
    depth INTEGER,             -- NULL if no hyperlinks lead here from a start page
    rank INTEGER,              -- its place in "document order" across the site: by depth, then URL
    owner TEXT,
    gone INTEGER NOT NULL DEFAULT 0  -- 1: holds only links that were broken in the previous run and have been removed
);

-- What a document makes the crawl request, so that an unchanged one need not be read again.
CREATE TABLE leads (
    document INTEGER PRIMARY KEY REFERENCES documents,
    targets TEXT NOT NULL,     -- a JSON list of target ids
    needs TEXT NOT NULL        -- a JSON list with the Need of each
);

-- The referrer policies of the documents that send a Referer to fewer places than the default.
CREATE TABLE referrer_policies (
    page TEXT PRIMARY KEY,     -- the document's URL
    policies TEXT NOT NULL     -- a JSON object by each link's URL; "" stands for the whole document
) WITHOUT ROWID;

CREATE TABLE elements (
    id INTEGER PRIMARY KEY,
    tag TEXT NOT NULL,         -- with its rel: 'link/stylesheet'
    attribute TEXT NOT NULL,
    type TEXT,                 -- NULL where only the target can tell
    role TEXT NOT NULL,
    visible INTEGER NOT NULL,
    expects TEXT NOT NULL DEFAULT ''  -- what it expects of the reply, such as 'module' or a hash
);

-- A URL as used by one kind of element. All links with the same ref have the same verdict and state, so a URL that
-- is new on only some of its pages has a second ref. Hyperlinks that differ only in their fragments share a ref whose
-- URL ends at the `#`, as long as they simply work and have no history.
CREATE TABLE refs (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL,
    target INTEGER NOT NULL REFERENCES targets,
    element INTEGER NOT NULL REFERENCES elements
);

-- A document's links, as lists with one value for each link. All but the first are MessagePack, compressed with zstd.
CREATE TABLE links (
    document INTEGER PRIMARY KEY REFERENCES documents,
    refs TEXT NOT NULL,        -- a JSON list of ids
    fragments BLOB,            -- what follows the URL of the ref; NULL if nothing does
    lines BLOB NOT NULL,
    texts BLOB NOT NULL,
    hrefs BLOB NOT NULL
);

-- How many links have each fragment, among those that share a ref. Anchors are checked and URLs are searched in this.
CREATE TABLE fragments (
    ref INTEGER NOT NULL REFERENCES refs,
    fragment TEXT NOT NULL,
    uses INTEGER NOT NULL,
    PRIMARY KEY (ref, fragment)
) WITHOUT ROWID;

------ Written at the end, when every link is judged

-- Where each target ends up, after redirects.
CREATE TABLE destinations (
    target INTEGER PRIMARY KEY REFERENCES targets,
    host TEXT,
    internal INTEGER NOT NULL,
    type TEXT NOT NULL,
    status_code INTEGER,       -- NULL: not requested
    content_type TEXT,
    final_url TEXT,
    final INTEGER REFERENCES targets,  -- the target whose reply decided; `documents.target` for a crawled page
    chain TEXT,                -- the redirects as a JSON list of [status, URL led to], or NULL
    detail TEXT
);

-- One row for each ref that some link has.
CREATE TABLE findings (
    ref INTEGER PRIMARY KEY REFERENCES refs,
    uses INTEGER NOT NULL,     -- how many links have this ref
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL,
    suggestion TEXT,
    state TEXT,                -- new, still, fixed, ignored or NULL
    first_seen TEXT,           -- when the URL first broke: ISO 8601, UTC
    gone INTEGER NOT NULL DEFAULT 0  -- 1: used only by `gone` documents
);
CREATE INDEX findings_by_verdict ON findings (verdict);
CREATE INDEX findings_by_state ON findings (state) WHERE state IS NOT NULL;

-- Where to find the links of each ref that is a problem, has moved or has a history. Most questions are about those,
-- and an index on all links would cost the crawl more than it saves.
CREATE TABLE flagged_links (
    ref INTEGER NOT NULL REFERENCES refs,
    link INTEGER NOT NULL,
    document INTEGER NOT NULL REFERENCES documents,
    source_file TEXT,          -- where a person wrote the link, if that is known
    source_line INTEGER,
    source_column INTEGER,
    source_shared INTEGER,     -- 1: that file is not the page's own, so other pages may show the link too
    PRIMARY KEY (ref, link)
) WITHOUT ROWID;

-- Each `source_file` as the check saw it.
CREATE TABLE source_files (file TEXT PRIMARY KEY, digest TEXT NOT NULL) WITHOUT ROWID;

-- What the next run must know: the URLs that are broken or in trouble, or were when they were last judged.
CREATE TABLE history (
    url TEXT PRIMARY KEY,      -- with a fragment only if that names a missing anchor
    first_seen TEXT,           -- NULL while it is in trouble but not yet broken
    troubled_since TEXT,
    troubled_runs INTEGER NOT NULL
);

-- Each page that held a URL of `history` when it was last crawled, with its first link to each fragment.
CREATE TABLE holders (
    url TEXT NOT NULL, page TEXT NOT NULL, file TEXT, tag TEXT NOT NULL, attribute TEXT NOT NULL, type TEXT,
    link INTEGER,              -- NULL if this run does not have the link; the next three then stand in for it
    line INTEGER, href TEXT, text TEXT
);

-- All that links with the same ref have in common.
CREATE VIEW judged_refs AS
SELECT refs.id, refs.url, refs.target, uses, gone, tag, attribute, visible,
       coalesce(elements.type, destinations.type) AS type,
       host, internal, status_code, content_type, final_url, final, chain, detail,
       verdict, reason, suggestion, state, first_seen
FROM findings
JOIN refs ON refs.id = findings.ref
LEFT JOIN elements ON elements.id = refs.element
LEFT JOIN destinations ON destinations.target = refs.target;
