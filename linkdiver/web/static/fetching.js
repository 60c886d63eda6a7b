// Fetch Links: requests a dive's links, fills in the rows meanwhile, and says how it ended.
import { $, counted, follow, make, post } from "./client.js";
import { load, rows } from "./listing.js";
import { nameRunInAddress, page } from "./view.js";

const MOST_REDIRECTS = 20;
const button = $("#fetch"), save = $("#save"), news = $("#fetched");

function tell(tone, ...content) {
  news.className = `banner ${tone}`;
  news.replaceChildren(...content);
  news.hidden = false;
}

// A file that was saved meanwhile would lack the statuses that the rows already show.
function setBusy(busy) {
  $("main").classList.toggle("fetching", busy);
  save.ariaDisabled = busy;
  if (busy) save.removeAttribute("href");
  else save.href = `/api/runs/${page.run}/links.csv`;
}

function fillStatus(row, known) {
  let answer = known.get(row.dataset.url.split("#")[0]);
  for (let hops = 0; answer?.leads_on && hops < MOST_REDIRECTS; hops++) answer = known.get(answer.leads_on.split("#")[0]);
  const status = $(".status", row), code = answer?.status_code ?? null;
  if (code === null || status.firstChild) return;
  status.append(make("span", { className: `badge code ${code >= 200 && code < 300 ? "ok" : "broken"}` }, code));
}

async function fetchedRun() {
  const known = new Map();
  const run = await follow((await post(`/api/runs/${page.run}/fetch`)).id, ({ answers }) => {
    for (const answer of answers) known.set(answer.url, answer);
    for (const row of rows()) fillStatus(row, known);
    if (answers.length) tell("plain", `Fetching… ${counted(known.size, "answer")} so far.`);
  });
  if (!run.result?.pages) throw new Error(run.error ?? run.result?.gaps.join(" ") ?? "It was cancelled.");
  return run;
}

function tellResult({ links, verdicts, gaps }) {
  const labels = { broken: "broken", warning: "with a warning", unverified: "unverified", skipped: "skipped", ok: "fine" };
  const counts = Object.keys(labels).filter((verdict) => verdicts[verdict]).flatMap((verdict) => [
    ", ",
    make("a", { className: "ask", href: `?q=verdict:${verdict}` }, `${verdicts[verdict].toLocaleString("en")} ${labels[verdict]}`),
  ]);
  const tone = verdicts.broken ? "broken" : gaps.length ? "partial" : "ok";
  tell(tone, `Fetching has ended. ${counted(links, "link")}`, ...(counts.length ? counts.with(0, ": ") : []), `. ${gaps.join(" ")}`);
}

export async function fetchLinks() {
  button.disabled = true;
  setBusy(true);
  tell("plain", "Fetching…");
  let run;
  try {
    run = await fetchedRun();
    page.run = run.id; // The judged links are a new run, which the query can ask about statuses.
  } catch (error) {
    button.disabled = false;
    return tell("broken", `Fetching failed. ${error.message}`);
  } finally {
    setBusy(false);
  }
  nameRunInAddress();
  const open = new Set([...rows()].filter((row) => row.open).map((row) => row.dataset.id));
  await load();
  for (const row of rows()) row.open = open.has(row.dataset.id);
  tellResult(run.result);
}
