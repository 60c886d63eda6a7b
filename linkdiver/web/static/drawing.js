// Draws a graph on two canvases. Edges are many, so during a gesture their picture is only moved, and redrawn after.
import { $ } from "./client.js";

const REST_MILLISECONDS = 150, MARGIN = 36;
const MOST_LABELS = 40, MOST_BROKEN_LABELS = 120, LINE_HEIGHT = 14;
// A broken node's label may lie this many lines away, with a stroke that leads to it, unless very many are in view.
const FARTHEST_LABEL = 6;
const style = getComputedStyle($("main"));
const COLOURS = { page: "page-node", outside: "outside-node", asset: "asset-node", dead: "dead-node", ground: "card", text: "text", chosen: "violet" };
export const toneOf = (node) => (node.broken ? "dead" : node.kind);

// A canvas does not take light-dark(), so an element has to resolve it.
function themeColours(element) {
  return Object.fromEntries(
    Object.entries(COLOURS).map(([name, property]) => {
      element.style.color = `var(--${property})`;
      return [name, getComputedStyle(element).color];
    }),
  );
}

export class Drawing {
  view = { x: 0, y: 0, scale: 1 }; // a node is drawn at view.x + node.x * view.scale
  pointed = null;
  chosen = null; // the node whose links are on offer
  dragged = null;
  labels = new Map(); // where each labelled node's label is
  found = null; // a Set of nodes, while there is a search

  constructor(nodes, edges) {
    this.nodes = nodes;
    this.edges = edges.map(([source, target]) => [nodes[source], nodes[target]]);
    for (const node of nodes) node.neighbours = [];
    for (const [source, target] of this.edges) {
      source.neighbours.push(target);
      target.neighbours.push(source);
    }
    const weight = (node) => (node.folder ? 1e6 + node.size : node.neighbours.length);
    this.byWeight = nodes.toSorted((a, b) => Boolean(b.broken) - Boolean(a.broken) || weight(b) - weight(a));
    [this.lines, this.dots] = ["#edges", "#nodes"].map((canvas) => $(canvas).getContext("2d"));
    new ResizeObserver(() => this.fit()).observe(this.dots.canvas);
    new MutationObserver(() => this.draw()).observe(document.documentElement, { attributeFilter: ["data-theme"] });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  placeOf = (node) => [this.view.x + node.x * this.view.scale, this.view.y + node.y * this.view.scale];

  radiusOf(node) {
    const base = Math.max(2.5, Math.min(9, (Math.min(this.width, this.height) * 0.17) / Math.sqrt(this.nodes.length)));
    return base * Math.min(2.2, this.view.scale ** 0.4) * (node.folder ? 1 + Math.log10(node.size) * 0.5 : 1) + (node.broken ? 1 : 0);
  }

  // The nearest node whose rim is within `reach` pixels, or else the broken one whose label is there.
  nodeAt(x, y, reach) {
    let nearest = null, least = reach;
    for (const node of this.nodes) {
      const [left, top] = this.placeOf(node), gap = Math.hypot(left - x, top - y) - this.radiusOf(node);
      if (gap < least) [nearest, least] = [node, gap];
    }
    const isThere = ([node, label]) => node.broken && Math.abs(label.x - x) < label.half && Math.abs(label.y - y) < LINE_HEIGHT / 2;
    return nearest ?? [...this.labels].find(isThere)?.[0] ?? null;
  }

  fit() {
    ({ clientWidth: this.width, clientHeight: this.height } = this.dots.canvas);
    for (const context of [this.lines, this.dots]) {
      Object.assign(context.canvas, { width: this.width * devicePixelRatio, height: this.height * devicePixelRatio });
      context.scale(devicePixelRatio, devicePixelRatio);
    }
    const [[left, right], [top, bottom]] = ["x", "y"].map((axis) => {
      const places = this.nodes.map((node) => node[axis]);
      return [Math.min(...places), Math.max(...places)];
    });
    // A layout comes out round, so it is stretched to fill the canvas.
    for (const node of this.nodes) {
      node.x = MARGIN + (this.width - 2 * MARGIN) * (right > left ? (node.x - left) / (right - left) : 0.5);
      node.y = MARGIN + (this.height - 2 * MARGIN) * (bottom > top ? (node.y - top) / (bottom - top) : 0.5);
    }
    this.view = { x: 0, y: 0, scale: 1 };
    this.draw();
  }

  draw() {
    this.colours = themeColours(this.lines.canvas);
    this.drawEdges();
    this.drawNodes();
  }

  pan(across, down) {
    this.view.x += across;
    this.view.y += down;
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.drawEdges(), REST_MILLISECONDS);
    this.update();
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const scale = Math.max(0.5, Math.min(200, this.view.scale * factor));
    const rest = 1 - scale / this.view.scale;
    this.view.scale = scale;
    this.pan((x - this.view.x) * rest, (y - this.view.y) * rest);
  }

  update() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.drawNodes());
  }

  // One path for all would be far slower: the browser would work out where they overlap.
  stroke(context, edges, colour, faintest) {
    Object.assign(context, { strokeStyle: colour, lineWidth: 1 / devicePixelRatio });
    for (const [source, target] of edges) {
      // A menu's edges say little, and would hide the others.
      context.globalAlpha = Math.max(faintest, Math.min(1, 30 / (source.neighbours.length * target.neighbours.length) ** 0.7));
      context.beginPath();
      context.moveTo(...this.placeOf(source));
      context.lineTo(...this.placeOf(target));
      context.stroke();
    }
    context.globalAlpha = 1;
  }

  drawEdges() {
    this.lines.clearRect(0, 0, this.width, this.height);
    const edges = this.edges.filter((ends) => !ends.includes(this.dragged));
    this.stroke(this.lines, edges, this.colours.outside, 0.05);
    this.drawnView = { ...this.view };
    this.lines.canvas.style.transform = "";
  }

  drawNodes() {
    const { dots, view, drawnView, pointed, chosen, found, colours } = this, ratio = view.scale / drawnView.scale;
    this.lines.canvas.style.transform = `translate(${view.x - drawnView.x * ratio}px, ${view.y - drawnView.y * ratio}px) scale(${ratio})`;
    dots.clearRect(0, 0, this.width, this.height);
    const active = pointed ?? chosen;
    if (active) this.stroke(dots, [...new Set(active.neighbours)].map((other) => [active, other]), colours.chosen, 0.25);
    const lit = pointed ? new Set([pointed, ...pointed.neighbours]) : found;
    const isLit = (node) => !lit || lit.has(node);
    for (const node of this.byWeight.toReversed()) {
      const [x, y] = this.placeOf(node), radius = this.radiusOf(node) * (node === active || found?.has(node) ? 1.35 : 1);
      Object.assign(dots, { globalAlpha: isLit(node) ? 1 : 0.2, fillStyle: colours[toneOf(node)], lineWidth: node === chosen ? 3 : 1 });
      dots.strokeStyle = node === chosen ? colours.chosen : colours.ground;
      dots.beginPath();
      dots.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, node.folder ? radius / 3 : radius);
      dots.fill();
      dots.stroke();
    }
    Object.assign(dots, { globalAlpha: 1, font: `11px ${style.fontFamily}`, textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    const inView = (node) => this.placeOf(node).every((at, axis) => at > 0 && at < (axis ? this.height : this.width));
    const shown = this.byWeight.filter(isLit), inTurn = new Set([...shown.filter((node) => node.broken), active, ...shown]);
    this.placeLabels([...inTurn].filter((node) => node && inView(node)));
    this.drawLabels();
  }

  // Gives each node in turn the nearest free place, as long as there is one.
  placeLabels(nodes) {
    const broken = nodes.filter((node) => node.broken), isCrowded = broken.length > MOST_BROKEN_LABELS;
    const taken = isCrowded ? [] : broken.map((node) => ({ x: this.placeOf(node)[0], y: this.placeOf(node)[1], half: this.radiusOf(node), halfHeight: this.radiusOf(node) }));
    const left = { broken: MOST_BROKEN_LABELS, other: MOST_LABELS };
    this.labels.clear();
    for (const node of nodes) {
      const kind = node.broken ? "broken" : "other";
      if (!left[kind]) continue;
      const [across, down] = this.placeOf(node), radius = this.radiusOf(node);
      const half = (node.labelWidth ??= this.dots.measureText(node.label).width) / 2 + 3;
      const spots = [[0, radius + LINE_HEIGHT / 2 + 1]];
      for (let line = 0; node.broken && !isCrowded && line <= FARTHEST_LABEL; line++) {
        const [aside, away] = [radius + half + line * 4 + 1, radius + (line + 0.5) * LINE_HEIGHT + 1];
        spots.push([0, away], [0, -away], ...[1, -1].flatMap((side) => [[side * aside, line * LINE_HEIGHT], [side * aside, -line * LINE_HEIGHT]]));
      }
      const isFree = ({ x, y }) =>
        y > LINE_HEIGHT / 2 && y < this.height - LINE_HEIGHT / 2 &&
        !taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < other.halfHeight + LINE_HEIGHT / 2);
      const label = spots.map(([right, below]) => ({ x: Math.max(half, Math.min(this.width - half, across + right)), y: down + below, half })).find(isFree);
      if (!label) continue;
      taken.push({ ...label, halfHeight: LINE_HEIGHT / 2 });
      this.labels.set(node, label);
      left[kind] -= 1;
    }
  }

  drawLabels() {
    const { dots, colours } = this;
    Object.assign(dots, { strokeStyle: colours.dead, lineWidth: 0.75 });
    for (const [node, { x, y, half }] of this.labels) {
      const [across, down] = this.placeOf(node);
      if (Math.abs(y - down) < this.radiusOf(node) + LINE_HEIGHT - 2) continue;
      dots.beginPath();
      dots.moveTo(across, down);
      dots.lineTo(Math.max(x - half, Math.min(x + half, across)), y + (Math.sign(down - y) * LINE_HEIGHT) / 3);
      dots.stroke();
    }
    Object.assign(dots, { strokeStyle: colours.ground, lineWidth: 3 });
    for (const [node, { x, y }] of this.labels) {
      dots.fillStyle = node.broken ? colours.dead : colours.text;
      dots.strokeText(node.label, x, y);
      dots.fillText(node.label, x, y);
    }
  }
}
