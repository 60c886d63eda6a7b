// Highlights a row's element: in the live window, in a dive's screenshot, or in a new dive of the page that holds it.
import { $, follow, get, post } from "./client.js";
import * as preview from "./preview.js";

const { mode } = $("main").dataset;
const firstRun = $("main").dataset.run; // Fetch makes a new run, of the same screenshot
const pageUrl = $("h1").textContent;
const litLive = new Set();
const dives = new Map();

const keyOf = ({ dataset }) => dataset.element ?? `${dataset.page} ${dataset.line} ${dataset.url}`;

async function diveOf(page) {
  const run = await follow((await post(`/runs/${firstRun}/preview`, { page })).id);
  if (!run.result?.pages) throw new Error(run.error ?? run.result?.gaps.join(" ") ?? "The dive was cancelled.");
  return run.id;
}

// A check keeps no picture of its pages, so the link is looked for in the page as it is now.
export async function findInPage(row) {
  const { page, line, same } = row.dataset;
  if (!dives.has(page)) dives.set(page, diveOf(page));
  const run = await dives.get(page).catch((error) => {
    dives.delete(page);
    throw error;
  });
  const { links } = await get(`/api/runs/${run}/links?${new URLSearchParams({ q: same, limit: 10000 })}`);
  const link = links.find((each) => `${each.line}` === line) ?? links[0];
  if (!link?.source) throw new Error("That element is no longer in the page. Refresh, or check the site again.");
  $("dd.source code", row).textContent = link.source;
  $(".read", row)?.remove();
  return { run, link };
}

export function showState(row) {
  $(".highlight", row).ariaPressed = litLive.has(keyOf(row)) || preview.isMarked(keyOf(row));
}

export async function toggle(row) {
  const key = keyOf(row), on = $(".highlight", row).ariaPressed !== "true";
  if (mode === "live") {
    litLive.delete(key);
    await post(`/runs/${$("main").dataset.run}/highlight`, { element: Number(key), on });
    if (on) litLive.add(key);
  } else if (!on) {
    preview.unmark(key);
  } else if (mode === "dive") {
    await preview.showPage(firstRun, pageUrl);
    preview.mark(key, row.dataset.box.split(",").map(Number));
  } else {
    const { run, link } = await findInPage(row);
    await preview.showPage(run, link.page);
    if (!link.visible) throw new Error("A browser does not show that element.");
    preview.mark(key, [link.box.x, link.box.y, link.box.width, link.box.height]);
  }
}

// On a narrow screen it would cover the list, so there it waits for a highlight.
if (mode === "dive" && matchMedia("(min-width: 60rem)").matches) preview.showPage(firstRun, pageUrl).catch(() => {});
