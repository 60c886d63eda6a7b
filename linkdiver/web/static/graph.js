// The graph's controls: hover, drag, zoom, search and click.
import { $, counted, get, show } from "./client.js";
import { Drawing } from "./drawing.js";

const CLICK_PIXELS = 4, LABEL_LENGTH = 28;
const { run } = $("main").dataset, canvas = $("#nodes"), find = $("#find");
const view = new URLSearchParams(location.search);

function labelOf({ url }) {
  const name = url ? url.split("?")[0].match(/[^/]*(\/(index\.html?)?)?$/)[0].replace(/^.*:\d+(?=\/.)/, "") : "other sites";
  return name.length > LABEL_LENGTH ? `${name.slice(0, LABEL_LENGTH)}…` : name;
}

function describe({ url, kind, folder, size, broken }) {
  if (!folder) return `${kind === "asset" ? "ASSET" : "PAGE"}: ${url}`;
  return `FOLDER: ${url || "other sites"} (${counted(size, "URL")}${broken ? `, ${broken} broken` : ""})`;
}

function open(node) {
  const unfolds = node.folder && node.url && node.url !== view.get("in");
  location.assign(unfolds ? `?${new URLSearchParams({ in: node.url })}` : `/runs/${run}/explorer?${new URLSearchParams({ q: node.query })}`);
}

function addGestures(drawing) {
  const pointers = new Map(); // two of them pinch
  let travelled = 0;

  function point(node) {
    if (node === drawing.pointed) return;
    drawing.pointed = node;
    $("#pointed").textContent = node ? describe(node) : "";
    canvas.style.cursor = node ? "pointer" : "";
    drawing.update();
  }

  function hold(node) {
    if (node === drawing.dragged) return;
    drawing.dragged = node;
    drawing.drawEdges();
  }

  canvas.addEventListener("pointerdown", ({ pointerId, offsetX: x, offsetY: y, button }) => {
    if (button) return;
    canvas.setPointerCapture(pointerId);
    pointers.set(pointerId, [x, y]);
    travelled = pointers.size > 1 ? Infinity : 0;
    point(pointers.size > 1 ? null : drawing.nodeAt(x, y));
  });
  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    if (!pointers.has(pointerId)) return point(drawing.nodeAt(x, y));
    const [fromX, fromY] = pointers.get(pointerId), [, other] = [...pointers].find(([id]) => id !== pointerId) ?? [];
    pointers.set(pointerId, [x, y]);
    travelled += Math.hypot(x - fromX, y - fromY);
    if (other) {
      drawing.zoom(Math.hypot(x - other[0], y - other[1]) / (Math.hypot(fromX - other[0], fromY - other[1]) || 1), ...other);
    } else if (!drawing.pointed) {
      drawing.pan(x - fromX, y - fromY);
    } else if (travelled > CLICK_PIXELS) {
      hold(drawing.pointed);
      Object.assign(drawing.dragged, { x: (x - drawing.view.x) / drawing.view.scale, y: (y - drawing.view.y) / drawing.view.scale });
      drawing.update();
    }
  });
  for (const ending of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(ending, ({ pointerId }) => {
      if (pointers.delete(pointerId) && ending === "pointerup" && drawing.pointed && travelled <= CLICK_PIXELS) open(drawing.pointed);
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

function addSearch(drawing, graph) {
  const folded = graph.urls > graph.nodes.length;
  function search() {
    const text = find.value.toLowerCase();
    drawing.found = text ? new Set(graph.nodes.filter(({ url }) => url.toLowerCase().includes(text))) : null;
    const isWhole = !folded || find.value === view.get("find");
    const matches = text && (isWhole ? `${folded ? graph.found : drawing.found.size} found` : "Enter searches the folders too");
    $("#count").textContent = [counted(graph.urls, "URL") + (folded ? ` in ${counted(graph.nodes.length, "node")}` : ""), matches].filter(Boolean).join(" · ");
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
  addSearch(drawing, graph);
} catch (error) {
  show($("[role=alert]"), error.message);
}
$(".spinner").hidden = true;
