// Draws a graph on two canvases. Edges are many, so during a gesture their picture is only moved, and redrawn after.
import { $ } from "./client.js";

const REST_MILLISECONDS = 150, MARGIN = 36, MOST_LABELS = 40;
const style = getComputedStyle($("main"));
const COLOURS = Object.fromEntries(["page", "outside", "asset", "dead"].map((kind) => [kind, style.getPropertyValue(`--${kind}-node`)]));
const colourOf = (node) => COLOURS[node.broken === node.size ? "dead" : node.kind];

export class Drawing {
  view = { x: 0, y: 0, scale: 1 }; // a node is drawn at view.x + node.x * view.scale
  pointed = null;
  dragged = null;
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
    this.byWeight = nodes.toSorted((a, b) => weight(b) - weight(a));
    [this.lines, this.dots] = ["#edges", "#nodes"].map((canvas) => $(canvas).getContext("2d"));
    new ResizeObserver(() => this.fit()).observe(this.dots.canvas);
  }

  placeOf = (node) => [this.view.x + node.x * this.view.scale, this.view.y + node.y * this.view.scale];

  radiusOf(node) {
    const base = Math.max(2.5, Math.min(9, (Math.min(this.width, this.height) * 0.17) / Math.sqrt(this.nodes.length)));
    return base * Math.min(2.2, this.view.scale ** 0.4) * (node.folder ? 1 + Math.log10(node.size) * 0.5 : 1);
  }

  nodeAt(x, y) {
    let nearest = null, least = 4; // pixels from its rim
    for (const node of this.nodes) {
      const [left, top] = this.placeOf(node), gap = Math.hypot(left - x, top - y) - this.radiusOf(node);
      if (gap < least) [nearest, least] = [node, gap];
    }
    return nearest;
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
    this.stroke(this.lines, edges, COLOURS.outside, 0.05);
    this.drawnView = { ...this.view };
    this.lines.canvas.style.transform = "";
  }

  drawNodes() {
    const { dots, view, drawnView, pointed, found } = this, ratio = view.scale / drawnView.scale;
    this.lines.canvas.style.transform = `translate(${view.x - drawnView.x * ratio}px, ${view.y - drawnView.y * ratio}px) scale(${ratio})`;
    dots.clearRect(0, 0, this.width, this.height);
    const near = pointed && new Set(pointed.neighbours);
    if (near) this.stroke(dots, [...near].map((other) => [pointed, other]), "#653db4", 0.25);
    const lit = near?.add(pointed) ?? found;
    for (const node of this.nodes) {
      const [x, y] = this.placeOf(node), radius = this.radiusOf(node) * (node === pointed || found?.has(node) ? 1.35 : 1);
      const partlyBroken = node.broken && node.broken < node.size;
      Object.assign(dots, { globalAlpha: !lit || lit.has(node) ? 1 : 0.2, fillStyle: colourOf(node), lineWidth: partlyBroken ? 2 : 1 });
      dots.strokeStyle = partlyBroken ? COLOURS.dead : "#fff";
      dots.beginPath();
      dots.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, node.folder ? radius / 3 : radius);
      dots.fill();
      dots.stroke();
    }
    this.drawLabels([...(pointed ? [pointed] : []), ...this.byWeight.filter((node) => !lit || lit.has(node))]);
  }

  drawLabels(nodes) {
    const { dots } = this, taken = [];
    Object.assign(dots, { globalAlpha: 1, font: `11px ${style.fontFamily}`, textAlign: "center", fillStyle: "#15222f", strokeStyle: "#fff", lineWidth: 3, lineJoin: "round" });
    for (const node of nodes) {
      const [x, centre] = this.placeOf(node), y = centre + this.radiusOf(node) + 12;
      const half = (node.labelWidth ??= dots.measureText(node.label).width) / 2 + 4;
      if (x < half || x > this.width - half || y < 0 || y > this.height) continue;
      if (taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 16)) continue;
      dots.strokeText(node.label, x, y);
      dots.fillText(node.label, x, y);
      if (taken.push({ x, y, half }) === MOST_LABELS) break;
    }
  }
}
