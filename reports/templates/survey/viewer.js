"use strict";

const ROWS_AT_A_TIME = 1000; // a survey can hold more than a browser can lay out
const byId = (id) => document.getElementById(id);
const control = (name) => document.querySelector(`[name=${name}]`);
const count = (number) => number.toLocaleString("en");

const EFFECTS = { filter: "hasFilter", mask: "hasMask", clipPath: "hasClipPath" }; // converted name: direct name
const FILTERS = {
  width: ({ w }, least) => w >= least.width,
  height: ({ h }, least) => h >= least.height,
  onScreen: ({ x, y, w, h }) => x + w > 0 && y + h > 0,
  displayed: (subdoc) => !subdoc.isDisplayNone,
  crossOrigin: (subdoc) => !subdoc.sameOrigin,
  transform: (subdoc) => subdoc.transform,
  ...Object.fromEntries(Object.keys(EFFECTS).map((name) => [name, (subdoc) => subdoc.effects.includes(name)])),
};
const TROUBLES = [
  ["crashed", "broken", (page) => page.crashed],
  ["had errors", "broken", (page) => page.error],
  ["did not finish loading", "warning", (page) => page.incomplete || page.timeout || page.loadNotComplete],
];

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
  if (!ours || ours.protocol === "javascript:" || ours.protocol + ours.pathname === "about:blank") return true;
  return ours.protocol === theirs?.protocol && ours.host === theirs.host;
}

// Takes converted JSON, whose bounds are strings in older files, or direct JSON.
function read(results) {
  const readSubdoc = (subdoc, page) => ({
    ...Object.fromEntries([..."xywh"].map((side) => [side, Number(subdoc.bounds[side])])),
    url: String(subdoc.url),
    sameOrigin: subdoc.sameOrigin ?? isSameOrigin(subdoc.url, page.url),
    isDisplayNone: subdoc.isDisplayNone,
    transform: subdoc.transform,
    effects: Object.keys(EFFECTS).filter((name) => subdoc[name] || subdoc[EFFECTS[name]]),
  });
  return (results.sites ?? results).map(({ hostname, pages }) => ({
    hostname: String(hostname),
    troubles: TROUBLES.map(([words, tone, applies]) => [pages.filter(applies).length, words, tone]),
    pages: pages.map((page) => ({
      url: String(page.url),
      subdocs: (page.subdocs ?? []).map((subdoc) => readSubdoc(subdoc, page)),
    })),
  }));
}

// A site's text only ever enters the page through here, as text.
function element(name, className, ...children) {
  const made = Object.assign(document.createElement(name), { className });
  for (const child of children.flat()) made.append(child);
  return made;
}

function address(url, className) {
  const shown = url.split("#")[0].replace(/\?.*/s, "?...");
  const text = shown.length > 300 ? `${shown.slice(0, 300)}…` : shown;
  if (!/^https?:\/\//i.test(url)) return element("span", `url ${className}`, text);
  return Object.assign(element("a", `url ${className}`, text), { href: url, target: "_blank" });
}

function subdocRow({ url, x, y, w, h, transform, effects, isDisplayNone }) {
  const marks = [isDisplayNone && "display:none", transform, ...effects].filter(Boolean);
  const bounds = element("span", "aside", `bounds(${[x, y, w, h].map(Math.round).join(", ")})`);
  return element("li", "line", address(url, "key muted"), marks.map((mark) => element("span", "badge", mark)), bounds);
}

function siteRow({ site, matches }) {
  const badges = site.troubles
    .filter(([number]) => number)
    .map(([number, words, tone]) => element("span", `badge ${tone}`, `${count(number)} ${words}`));
  const size = element("span", "aside", `${count(site.pages.length)} page${site.pages.length === 1 ? "" : "s"}`);
  const summary = element("summary", "line", element("span", "key", site.hostname), badges, size);
  const pages = matches.map(({ url, subdocs }) =>
    element("div", "page", address(url, ""), element("ul", "", subdocs.map(subdocRow))),
  );
  return Object.assign(element("details", "group site", summary, pages), { open: true });
}

function showMore() {
  for (let rows = 0; waiting.length && rows < ROWS_AT_A_TIME; ) {
    const next = waiting.pop();
    rows += next.matches.reduce((sum, page) => sum + 1 + page.subdocs.length, 1);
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
  const onlyMatching = control("onlyMatching").checked;
  waiting = waiting.filter(({ matches }) => matches.length || !onlyMatching).reverse();
  for (const [id, total] of Object.entries(totals)) byId(id).textContent = count(total);
  byId("list").replaceChildren(waiting.length ? "" : element("p", "empty", "No site to show."));
  showMore();
}

async function openFile(file) {
  try {
    sites = read(JSON.parse(await file.text()));
    byId("name").textContent = file.name;
    byId("complaint").hidden = true;
    show();
  } catch {
    byId("complaint").textContent = `${file.name} is not a survey's JSON. Convert raw text with linkdiver survey-report.`;
    byId("complaint").hidden = false;
  }
}

byId("open").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", ({ target }) => {
  if (target.files[0]) openFile(target.files[0]);
  target.value = ""; // or a survey that has grown could not be chosen again
});
byId("more").addEventListener("click", showMore);
document.querySelector("main").addEventListener("input", show);
sites = read(JSON.parse(byId("results").textContent));
show();
