-- What a dive adds to the tables of a run.

-- Where each link is in the page. A link that no element holds, such as a script's failed request, has no row.
CREATE TABLE placements (
    link INTEGER PRIMARY KEY,
    element INTEGER NOT NULL,  -- its number in document order; the links of one element share it
    source TEXT NOT NULL,      -- the element's outer HTML, cut after 10,000 characters
    x REAL,                    -- the box, in CSS pixels from the page's top left corner; NULL without a browser
    y REAL,
    width REAL,
    height REAL,
    clipped INTEGER NOT NULL   -- 1: it is scrolled out of its pane or folded away, so the screenshot lacks it
);

-- The whole page, one pixel for each CSS pixel, cut at 4,096 by 16,384. No row without a browser.
-- A dive for Highlight may instead hold the window, scrolled to one link. The boxes then start at its corner.
CREATE TABLE screenshots (document INTEGER PRIMARY KEY REFERENCES documents, png BLOB NOT NULL);
