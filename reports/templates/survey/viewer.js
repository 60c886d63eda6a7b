"use strict";

const ROWS_AT_A_TIME = 1000; // a survey can hold more than a browser can lay out
const byId = (id) => document.getElementById(id);
const control = (name) => document.querySelector(`[name=${name}]`);
const count = (number) => number.toLocaleString("en");

const EFFECTS = { filter: "hasFilter", mask: "hasMask", clipPath: "hasClipPath" }; // converted name: direct name
const FILTERS = {
  width: ({ w }, least) => w >= least.width,
  height: ({ h }, least) => h >= least.height,
  onScreen: ({ sight, x, y, w, h }) => (sight ? sight !== "off-page" : x + w > 0 && y + h > 0),
  displayed: ({ sight, isDisplayNone }) => !isDisplayNone && sight !== "display",
  painted: ({ sight }) => !["collapsed", "visibility", "transparent", "clipped"].includes(sight),
  crossOrigin: (subdoc) => !subdoc.sameOrigin,
  transform: (subdoc) => subdoc.transform,
  ...Object.fromEntries(Object.keys(EFFECTS).map((name) => [name, (subdoc) => subdoc.effects.includes(name)])),
};
const HIDDEN_BY = {
  display: "display:none",
  collapsed: "collapsed",
  visibility: "visibility:hidden",
  transparent: "transparent",
  clipped: "clipped",
  "off-page": "off the page",
};
// By a page's flag: what a site's row counts it as, its tone, and the cause if none was recorded.
const UNFINISHED = "did not finish loading";
const TROUBLES = {
  crashed: ["crashed", "broken", "the tab or the browser died"],
  error: ["had errors", "broken", "it could not be loaded; the cause was not recorded"],
  timeout: [UNFINISHED, "warning", "it gave no answer in time"],
  incomplete: [UNFINISHED, "warning", "it was still loading at the timeout, so it may embed more"],
  loadNotComplete: [UNFINISHED, "warning", "it was still loading at the timeout, so it may embed more"],
};
const TROUBLES_UNFOLDED = 5;

const embedded = JSON.parse(byId("results").textContent);
const spellings = new Map(embedded.flatMap((site) => Object.entries(site.spellings)));

let sites = [];
let waiting = []; // sites not yet in the list, last first

function parse(url) {
  try {
    return new URL(url);
  } catch {
    return null;
  }
}

function isSameOrigin(url, pageUrl) {
  const [ours, theirs] = [parse(url), parse(pageUrl)];
  if (!ours || ours.protocol === "javascript:" || /^about:(blank|srcdoc)$/.test(ours.protocol + ours.pathname)) return true;
  return ours.protocol === theirs?.protocol && ours.host === theirs.host;
}

// Takes converted JSON, whose bounds are strings in older files, direct JSON, or the sites of a details file.
function read(results) {
  const readSubdoc = (subdoc, page) => ({
    ...Object.fromEntries([..."xywh"].map((side) => [side, Number(subdoc.bounds[side])])),
    url: String(subdoc.url),
    finalUrl: subdoc.finalUrl && String(subdoc.finalUrl),
    sameOrigin: subdoc.sameOrigin ?? isSameOrigin(subdoc.finalUrl ?? subdoc.url, page.url),
    isDisplayNone: subdoc.isDisplayNone,
    sight: subdoc.sight,
    transform: subdoc.transform,
    effects: Object.keys(EFFECTS).filter((name) => subdoc[name] || subdoc[EFFECTS[name]]),
  });
  const readPage = (page) => {
    const [words, tone, cause] = TROUBLES[Object.keys(TROUBLES).find((flag) => page[flag])] ?? [];
    const subdocs = (page.subdocs ?? []).map((subdoc) => readSubdoc(subdoc, page));
    return { url: String(page.url), trouble: words && { words, tone, cause: String(page.cause ?? cause) }, subdocs };
  };
  return (results.sites ?? results).map(({ hostname, pages }) => ({ hostname: String(hostname), pages: pages.map(readPage) }));
}

// A site is found by part of its name, or of the host that its home page led to. A whole address will do, too.
function finderOf(text) {
  const hostOf = (name) => parse(name.includes("://") ? name : `http://${name}`)?.host;
  // The URL parser spells a host in ASCII, and takes a bare number for an IP address.
  const wanted = [text, /[^\d.]/.test(text) && hostOf(text)].filter(Boolean);
  return (site) => {
    site.names ??= [site.hostname.toLowerCase(), hostOf(site.hostname), hostOf(site.pages[0]?.url ?? "")].join(" ");
    return wanted.some((name) => site.names.includes(name));
  };
}

// A site's text only ever enters the page through here, as text.
function element(name, className, ...children) {
  const made = Object.assign(document.createElement(name), { className });
  for (const child of children.flat()) made.append(child);
  return made;
}

function address(url, className) {
  const shown = (spellings.get(url) ?? url).split("#")[0].replace(/\?.*/s, "?...");
  const text = shown.length > 300 ? `${shown.slice(0, 300)}…` : shown;
  if (!/^https?:\/\//i.test(url)) return element("span", `url ${className}`, text);
  return Object.assign(element("a", `url ${className}`, text), { href: url, target: "_blank" });
}

function subdocRow({ url, finalUrl, x, y, w, h, transform, effects, isDisplayNone, sight }) {
  const where = element("span", "key", address(finalUrl ?? url, "muted"));
  if (finalUrl) where.append(element("span", "from", url ? ["from ", address(url, "muted")] : "its element names no address"));
  const hidden = HIDDEN_BY[isDisplayNone ? "display" : sight];
  const marks = [transform, ...effects].filter(Boolean).map((mark) => element("span", "badge", mark));
  const bounds = element("span", "aside", `bounds(${[x, y, w, h].map(Math.round).join(", ")})`);
  return element("li", "line", where, hidden ? element("span", "badge skipped", hidden) : [], marks, bounds);
}

function troubleRows(pages) {
  const rows = pages.map(({ url, trouble: { tone, cause } }) =>
    element("p", `trouble ${tone}`, address(url, ""), element("span", "cause", cause)),
  );
  if (rows.length <= TROUBLES_UNFOLDED) return rows;
  const rest = rows.splice(TROUBLES_UNFOLDED - 1);
  return [...rows, element("details", "troubles", element("summary", "", `${count(rest.length)} more pages`), rest)];
}

function siteRow({ site, matches }) {
  const kinds = new Map(Object.values(TROUBLES)); // each one's tone, worst first
  const troubled = [...kinds].map(([words, tone]) => [words, tone, site.pages.filter(({ trouble }) => trouble?.words === words)]);
  const badges = troubled
    .filter(([, , pages]) => pages.length)
    .map(([words, tone, pages]) => element("span", `badge ${tone}`, `${count(pages.length)} ${words}`));
  const size = element("span", "aside", `${count(site.pages.length)} page${site.pages.length === 1 ? "" : "s"}`);
  const summary = element("summary", "line", element("span", "key", site.hostname), badges, size);
  const pages = matches.map(({ url, subdocs }) =>
    element("div", "page", address(url, ""), element("ul", "", subdocs.map(subdocRow))),
  );
  const troubles = troubleRows(troubled.flatMap(([, , pages]) => pages));
  return Object.assign(element("details", "group site", summary, troubles, pages), { open: true });
}

function showMore() {
  for (let rows = 0; waiting.length && rows < ROWS_AT_A_TIME; ) {
    const next = waiting.pop();
    rows += next.matches.reduce((sum, page) => sum + 1 + page.subdocs.length, 1);
    rows += next.site.pages.filter(({ trouble }) => trouble).length;
    byId("list").append(siteRow(next));
  }
  byId("more").hidden = !waiting.length;
  byId("more").textContent = `Show more sites (${count(waiting.length)} left)`;
}

function show() {
  const least = { width: Number(control("least-width").value), height: Number(control("least-height").value) };
  const filters = Object.keys(FILTERS).filter((name) => control(name).checked);
  const passes = (subdoc) => filters.every((name) => FILTERS[name](subdoc, least));
  const totals = { sites: sites.length, pages: 0, embedding: 0, matching: 0 };
  waiting = sites.map((site) => {
    const embedding = site.pages.filter((page) => page.subdocs.length);
    const matches = embedding
      .map(({ url, subdocs }) => ({ url, subdocs: subdocs.filter(passes) }))
      .filter((page) => page.subdocs.length);
    totals.pages += site.pages.length;
    totals.embedding += embedding.length;
    totals.matching += matches.length;
    return { site, matches };
  });
  const text = byId("search").value.trim().toLowerCase(), isFound = finderOf(text);
  if (text) waiting = waiting.filter(({ site }) => isFound(site));
  if (control("onlyMatching").checked) waiting = waiting.filter(({ matches }) => matches.length);
  if (control("onlyTroubled").checked) waiting = waiting.filter(({ site }) => site.pages.some(({ trouble }) => trouble?.tone === "broken"));
  waiting.reverse();
  byId("listed").value = waiting.length < sites.length ? `${count(waiting.length)} of ${count(sites.length)}` : "";
  for (const [id, total] of Object.entries(totals)) byId(id).textContent = count(total);
  byId("list").replaceChildren(waiting.length ? "" : element("p", "empty", "No site to show."));
  showMore();
}

function load(loaded) {
  sites = loaded;
  byId("undetailed").hidden = sites.every(({ pages }) => pages.every(({ subdocs }) => subdocs.every(({ sight }) => sight)));
  show();
}

// Takes the results, their details file, or both. The details hold only the sites that have any.
async function openFiles(files) {
  const details = files.find(({ name }) => name.endsWith(".details")), results = files.find((file) => file !== details);
  let file = details;
  try {
    const lines = details ? (await details.text()).split("\n").slice(0, -1) : [];
    const detailed = new Map(read(lines.map((line) => JSON.parse(line))).map((site) => [site.hostname, site]));
    file = results ?? details;
    load(results ? read(JSON.parse(await results.text())).map((site) => detailed.get(site.hostname) ?? site) : [...detailed.values()]);
    byId("name").textContent = file.name;
    byId("complaint").hidden = true;
  } catch {
    byId("complaint").textContent = `${file.name} is not a survey's JSON. Convert raw text with linkdiver survey-report.`;
    byId("complaint").hidden = false;
  }
}

byId("open").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", ({ target }) => {
  if (target.files[0]) openFiles([...target.files]);
  target.value = ""; // or a survey that has grown could not be chosen again
});
byId("more").addEventListener("click", showMore);
document.querySelector("main").addEventListener("input", show);
load(read(embedded));
