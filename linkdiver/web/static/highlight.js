// Highlights a row's element: in the live window, or in the screenshot of a dive of the page that holds it.
import { $, follow, get, post } from "./client.js";
import * as preview from "./preview.js";
import { page } from "./view.js";

const firstRun = page.run; // Fetch makes a new run, of the same screenshot
const litLive = new Set();
const dives = new Map(); // These have been made of each page.
let login; // One that had to be asked for, and has worked, serves for the other pages too.

const keyOf = ({ dataset }) => dataset.element ?? dataset.id;
const seenBy = async (dive, link) => ({ dive, ...(await get(`/runs/${page.run}/element?link=${link}&dive=${dive}`)) });

// A check keeps no picture of its pages, and no picture shows all of a long page or of a pane that scrolls. So unless
// a dive so far `suffices`, the page is read as it is now, and scrolled to the link.
async function find(row, suffices) {
  const { page: url, id } = row.dataset;
  if (!dives.has(url)) dives.set(url, page.mode === "dive" ? [firstRun] : []);
  for (const dive of dives.get(url)) {
    const seen = await seenBy(dive, id).catch(() => ({})); // Old dives get deleted.
    if (suffices(seen)) return seen;
  }
  const started = await post(`/runs/${page.run}/preview`, { ...login, page: url, link: id });
  const run = await follow(started.id);
  if (!run.result?.pages) throw new Error(run.error ?? run.result?.gaps.join(" ") ?? "The dive was cancelled.");
  dives.get(url).push(run.id);
  const seen = await seenBy(run.id, id);
  if (!seen.source) throw new Error("That element is no longer in the page. Refresh, or check the site again.");
  login ??= started.login;
  return seen;
}

export async function readElement(row, suffices = ({ source }) => source) {
  const seen = await find(row, suffices);
  $("dd.source code", row).textContent = seen.source;
  $(".read", row)?.remove();
  return seen;
}

export function showState(row) {
  $(".highlight", row).ariaPressed = litLive.has(keyOf(row)) || preview.isMarked(keyOf(row));
}

export async function toggle(row) {
  const key = keyOf(row), on = $(".highlight", row).ariaPressed !== "true";
  if (page.mode === "live") {
    litLive.delete(key);
    await post(`/runs/${page.run}/highlight`, { element: Number(key), on });
    if (on) litLive.add(key);
  } else if (!on) {
    preview.unmark(key);
  } else {
    const seen = await readElement(row, ({ source, visible, screenshot, box }) => source && (box || !visible || !screenshot));
    await preview.showPage(seen.dive, seen.page);
    if (!seen.visible) throw new Error("A browser does not show that element.");
    if (!seen.box) throw new Error("That element lies where no scrolling brings it into view.");
    preview.mark(key, seen.box);
  }
}

// On a narrow screen it would cover the list, so there it waits for a highlight.
if (page.mode === "dive" && matchMedia("(min-width: 60rem)").matches) preview.showPage(firstRun).catch(() => {});
