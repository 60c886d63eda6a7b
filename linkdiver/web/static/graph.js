// The graph's controls: hover, drag, zoom, search, click, and the list of its nodes.
import { $, counted, get, make, show } from "./client.js";
import { Drawing, toneOf } from "./drawing.js";

const LABEL_LENGTH = 28, CHOOSING_MILLISECONDS = 250;
// How far a click may travel, and miss a node's rim, in pixels.
const slackOf = ({ pointerType }) => (pointerType === "touch" ? 14 : 4);
const { run } = $("main").dataset, canvas = $("#nodes"), find = $("#find");
const view = new URLSearchParams(location.search);
const explorer = (q) => `/runs/${run}/explorer?${new URLSearchParams({ q })}`;

const nameOf = ({ readable, broken }) => readable || (broken ? "elsewhere" : "other sites");
const sizeOf = ({ size, broken }) => counted(size, broken ? "broken URL" : "URL");

function labelOf(node) {
  const [path, query = ""] = nameOf(node).split(/(?=\?)/);
  const last = path.match(/[^/]*(\/(index\.html?)?)?$/)[0].replace(/^.*:\d+(?=\/.)/, "");
  const letters = [...(last + (node.broken ? query : ""))];
  // Names differ most at their ends.
  if (letters.length > LABEL_LENGTH) letters.splice(LABEL_LENGTH / 2, letters.length - LABEL_LENGTH, "…");
  return letters.join("") + (node.folder && node.broken ? ` (${node.size.toLocaleString("en")} broken)` : "");
}

function describe(node) {
  if (node.folder) return `FOLDER: ${nameOf(node)} (${sizeOf(node)})`;
  return `${node.kind === "asset" ? "ASSET" : "PAGE"}: ${node.readable}`;
}

// Where a node can lead, by title. A click on it takes the last.
function offersOf({ url, folder, query, links_to: linksTo }) {
  const offers = { [folder ? "Links to these" : "Links to it"]: explorer(linksTo) };
  if (query.startsWith("page:")) offers["Its own links"] = explorer(query);
  if (folder && url && url !== view.get("in")) offers.Unfold = `?${new URLSearchParams({ in: url })}`;
  return offers;
}

function showCaption(drawing) {
  const node = drawing.pointed ?? drawing.chosen;
  $("#pointed").textContent = node ? describe(node) : "";
  const offers = Object.entries(node ? offersOf(node) : {}).map(([title, href]) => make("a", { className: "button", href }, title));
  $("#offers").replaceChildren(node?.fault ? make("span", { className: "badge broken" }, node.fault) : "", ...offers);
  drawing.update();
}

function choose(drawing, node) {
  drawing.chosen = node;
  showCaption(drawing);
}

function addGestures(drawing) {
  const pointers = new Map(); // two of them pinch
  let travelled = 0, resting;

  function point(node) {
    if (node === drawing.pointed) return;
    drawing.pointed = node;
    canvas.style.cursor = node ? "pointer" : "";
    showCaption(drawing);
    // Only a node that the pointer rests on is chosen, so that it may cross others on its way to the caption.
    clearTimeout(resting);
    if (node && !pointers.size) resting = setTimeout(() => choose(drawing, node), CHOOSING_MILLISECONDS);
  }

  // A finger cannot point, so its first tap chooses a node.
  function click({ pointerType }, node) {
    if (node && (pointerType !== "touch" || node === drawing.chosen)) location.assign(Object.values(offersOf(node)).at(-1));
    else choose(drawing, node);
  }

  function hold(node) {
    if (node === drawing.dragged) return;
    drawing.dragged = node;
    drawing.drawEdges();
  }

  canvas.addEventListener("pointerdown", (event) => {
    const { pointerId, offsetX: x, offsetY: y, button } = event;
    if (button) return;
    canvas.setPointerCapture(pointerId);
    pointers.set(pointerId, [x, y]);
    travelled = pointers.size > 1 ? Infinity : 0;
    point(pointers.size > 1 ? null : drawing.nodeAt(x, y, slackOf(event)));
  });
  canvas.addEventListener("pointermove", (event) => {
    const { pointerId, offsetX: x, offsetY: y } = event;
    if (!pointers.has(pointerId)) return point(drawing.nodeAt(x, y, slackOf(event)));
    const [fromX, fromY] = pointers.get(pointerId), [, other] = [...pointers].find(([id]) => id !== pointerId) ?? [];
    pointers.set(pointerId, [x, y]);
    travelled += Math.hypot(x - fromX, y - fromY);
    if (other) {
      drawing.zoom(Math.hypot(x - other[0], y - other[1]) / (Math.hypot(fromX - other[0], fromY - other[1]) || 1), ...other);
    } else if (!drawing.pointed || (event.pointerType === "touch" && drawing.pointed !== drawing.chosen)) {
      // In a full picture a finger is always on some node, so it drags only the chosen one.
      if (travelled > slackOf(event)) point(null);
      drawing.pan(x - fromX, y - fromY);
    } else if (travelled > slackOf(event)) {
      hold(drawing.pointed);
      Object.assign(drawing.dragged, { x: (x - drawing.view.x) / drawing.view.scale, y: (y - drawing.view.y) / drawing.view.scale });
      drawing.update();
    }
  });
  for (const ending of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(ending, (event) => {
      if (pointers.delete(event.pointerId) && ending === "pointerup" && travelled <= slackOf(event)) click(event, drawing.pointed);
      hold(null);
    });
  }
  canvas.addEventListener("pointerleave", () => point(null));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    drawing.zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
  });
  for (const button of document.querySelectorAll("[data-zoom]")) button.addEventListener("click", () => drawing.zoom(button.dataset.zoom));
  $("#fit").addEventListener("click", () => drawing.fit());
}

function addList(drawing, home) {
  const byAddress = (a, b) => Boolean(b.broken) - Boolean(a.broken) || b.url.startsWith(home) - a.url.startsWith(home) || (a.readable < b.readable ? -1 : 1);
  const shownHome = drawing.nodes.find(({ url }) => url.startsWith(home))?.readable.match(/^\w+:\/\/[^/]*/)?.[0] ?? "";
  for (const node of drawing.nodes.toSorted(byAddress)) {
    const parts = nameOf(node).slice(node.url.startsWith(home) ? shownHome.length : 0).split(/(?<=.\/)/);
    const name = make("span", { className: "url" }, ...parts.flatMap((part) => [part, make("wbr")]));
    const className = `dot ${toneOf(node)}${node.folder ? " folder" : ""}`;
    const link = make("a", { className, href: explorer(node.links_to) }, name, " ", make("small", {}, node.folder ? sizeOf(node) : node.fault));
    for (const type of ["pointerenter", "focus"]) link.addEventListener(type, () => choose(drawing, node));
    $("#listed").append((node.row = make("li", {}, link)));
  }
}

// As `_plain` in graph.py, which gives each node its spellings.
function plain(text) {
  const decoded = (escaped) => new TextDecoder().decode(Uint8Array.from(escaped.slice(1).split("%"), (byte) => parseInt(byte, 16)));
  return text.replace(/(%[0-9a-f]{2})+/gi, decoded).normalize().toLowerCase();
}

function addSearch(drawing, graph) {
  const folded = graph.urls > graph.nodes.length;
  function search() {
    const text = find.value.trim(), wanted = [text.toLowerCase(), plain(text)];
    drawing.found = text ? new Set(graph.nodes.filter(({ spellings }) => wanted.some((each) => spellings.includes(each)))) : null;
    for (const node of graph.nodes) node.row.hidden = drawing.found?.has(node) === false;
    if (drawing.found) choose(drawing, drawing.found.size === 1 ? [...drawing.found][0] : null);
    const isWhole = !folded || find.value === view.get("find");
    const matches = text && (isWhole ? `${(folded ? graph.found : drawing.found.size).toLocaleString("en")} found` : "Enter searches the folders too");
    $("#count").textContent = [counted(graph.urls, "URL") + (folded ? ` in ${counted(graph.nodes.length, "node")}` : ""), matches].filter(Boolean).join(" · ");
    $("#listed").dataset.empty = text ? "No node matches." : "This run has no pages.";
    drawing.update();
  }
  find.value = view.get("find") ?? "";
  find.addEventListener("input", search);
  find.form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (folded) location.search = new URLSearchParams({ find: find.value });
  });
  search();
}

$("#whole").hidden = !view.size;
export let drawing;
try {
  const graph = await get(`/api/runs/${run}/graph${location.search}`);
  for (const node of graph.nodes) node.label = labelOf(node);
  drawing = new Drawing(graph.nodes, graph.edges);
  drawing.fit();
  addGestures(drawing);
  addList(drawing, $("main").dataset.home);
  addSearch(drawing, graph);
  const broken = graph.nodes.reduce((sum, node) => sum + node.broken, 0);
  show($("#broken"), broken ? `${broken.toLocaleString("en")} broken` : "");
} catch (error) {
  show($("[role=alert]"), error.message);
}
$(".spinner").hidden = true;
