// The view on the screen, and its address.
import { $ } from "./client.js";

// Fetching makes a new run of the same links, so `page.run` can change.
export const page = $("main").dataset;

export function searchFor({ q, sort, rows = page.rows }) {
  const view = new URLSearchParams(Object.entries({ rows: rows === "pages" && rows, q, sort }).filter(([, value]) => value));
  return view.size ? `?${view}` : "";
}

export const addressOf = (search, run = page.run) => `/runs/${run}/explorer${search}`;

// The entries that Back and Forward lead to may be from before a fetch.
export const nameRunInAddress = () => history.replaceState(null, "", addressOf(location.search));
