// Draws a tree of `tree.js` with cytoscape, in the page's colours.

import { nameOf, number, ownerAndName } from "../parts.js";
import cytoscape from "../vendor/cytoscape-3.35.1.js";
import { arrange } from "./tree.js";

const FONT_SIZE = 12.5;
const LONGEST_LABEL = 42;
const MARGIN = 28;
const SMALLEST_FIT = 0.7; // below this, labels cannot be read

function styles(container) {
  const page = getComputedStyle(container);
  const colour = (name) => page.getPropertyValue(`--${name}`).trim();
  const rules = {
    node: {
      shape: "round-rectangle", width: "data(width)", height: 24, label: "data(label)", "text-valign": "center",
      "font-family": page.fontFamily, "font-size": FONT_SIZE, color: colour("ink"), "overlay-opacity": 0,
      "background-color": colour("paper"), "border-width": 1, "border-color": colour("edge"),
    },
    "node.open": { "background-color": colour("wash"), "border-color": colour("accent") },
    "node.root": { "background-color": colour("accent"), color: colour("paper"), "border-color": colour("accent") },
    "node.more": { "background-color": colour("panel"), color: colour("accent"), "border-color": colour("rule") },
    "node.chosen": { "outline-width": 2, "outline-color": colour("accent"), "outline-offset": 2 },
    edge: {
      width: 1.3, "line-color": colour("edge"), "target-arrow-color": colour("edge"), "target-arrow-shape": "triangle",
      "arrow-scale": 0.7, "curve-style": "unbundled-bezier", "edge-distances": "endpoints", events: "no",
      "source-endpoint": "50% 0%", "target-endpoint": "-50% 0%",
      "control-point-weights": "data(weights)", "control-point-distances": "data(distances)",
    },
    "edge.INFERRED": { "line-style": "dashed", "line-dash-pattern": [6, 4] },
    "edge.AMBIGUOUS": { "line-style": "dotted", width: 2, "line-color": colour("caution"), "target-arrow-color": colour("caution") },
    "edge.more": { "line-color": colour("rule"), "target-arrow-shape": "none" },
    "edge.across": { opacity: 0.25 },
    "edge.near": { opacity: 1 },
    "edge.near.EXTRACTED, edge.near.INFERRED": { "line-color": colour("accent"), "target-arrow-color": colour("accent") },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}

const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** Overloads that stand side by side are told apart by their lines. */
function labelOf({ entity, more, parent }, longest) {
  if (!entity) return `${number(more)} more`;
  const name = nameOf(entity.id);
  const twins = parent?.children.filter((child) => child.entity && nameOf(child.entity.id) === name).length > 1;
  const [owner, own] = ownerAndName(entity.id);
  const short = clipped(owner, Math.max(longest - own.length, 6)) + clipped(own, longest);
  return twins ? `${short} :${entity.line_start}` : short;
}

/** Control points for a curve that leaves and arrives level, measured along and across the line between its ends. */
function curve(from, to) {
  const dx = to.x - to.width / 2 - (from.x + from.width / 2);
  const dy = to.y - from.y;
  const length = Math.hypot(dx, dy) || 1;
  const reach = Math.min(Math.max(Math.abs(dx) * 0.36, 24), 90);
  const along = (reach * dx) / length ** 2;
  const across = (reach * dy) / length;
  return { weights: [along, 1 - along], distances: [-across, across] };
}

export class Canvas {
  #cy;
  #ruler = document.createElement("canvas").getContext("2d");

  constructor(container, onTap, signal) {
    this.#cy = cytoscape({
      container, style: styles(container), minZoom: 0.15, maxZoom: 2, pixelRatio: Math.max(2, devicePixelRatio),
      autoungrabify: true, autounselectify: true, boxSelectionEnabled: false,
    });
    this.#ruler.font = `${FONT_SIZE}px ${getComputedStyle(container).fontFamily}`;
    this.#cy.on("tap", "node", ({ target }) => onTap(target.id()));
    this.#cy.on("mouseover mouseout", "node", ({ type }) => container.classList.toggle("pointing", type === "mouseover"));
    addEventListener("theme", () => this.#cy.style(styles(container)), { signal });
    signal.addEventListener("abort", () => this.#cy.destroy());
  }

  /** The node `steady` stays where it is on the screen. */
  draw(tree, isOpen, steady) {
    const cy = this.#cy;
    const longest = Math.min(LONGEST_LABEL, Math.floor(cy.width() / 12));
    const before = { ...cy.$id(steady).renderedPosition() };
    for (const node of tree.nodes.values()) {
      node.label = labelOf(node, longest);
      node.width = this.#ruler.measureText(node.label).width + 20;
    }
    arrange(tree);
    const nodes = [...tree.nodes.values()].map((node) => ({
      data: { id: node.id, label: node.label, width: node.width },
      position: { x: node.x, y: node.y },
      classes: node === tree.root ? "root" : node.more ? "more" : isOpen(node) ? "open" : "",
    }));
    const edges = tree.links.map(({ from, to, edge, across }) => ({
      data: { source: from, target: to, ...curve(tree.nodes.get(from), tree.nodes.get(to)) },
      classes: `${edge?.confidence_tier ?? "more"} ${across ? "across" : ""}`,
    }));
    cy.elements().remove();
    cy.add([...nodes, ...edges]);
    const after = cy.$id(steady).renderedPosition();
    if ("x" in before && after) cy.panBy({ x: before.x - after.x, y: before.y - after.y });
  }

  mark(id) {
    this.#cy.elements().removeClass("chosen near");
    this.#cy.$id(id).addClass("chosen").not(".root").connectedEdges().addClass("near");
  }

  /** Pans just enough to show these nodes; if they do not all fit, the first wins. */
  reveal(ids) {
    const cy = this.#cy;
    const shift = (low, high, room) => Math.max(MARGIN - low, Math.min(0, room - MARGIN - high));
    for (const some of [ids, ids.slice(0, 1)]) {
      const box = cy.collection(some.map((id) => cy.$id(id))).renderedBoundingBox();
      cy.panBy({ x: shift(box.x1, box.x2, cy.width()), y: shift(box.y1, box.y2, cy.height()) });
    }
  }

  /** With `keep`, labels stay readable, and that node stays in sight. */
  fit(keep = null) {
    const cy = this.#cy;
    cy.fit(cy.nodes(), MARGIN);
    cy.zoom(Math.min(1, Math.max(cy.zoom(), keep && cy.width() > 500 ? SMALLEST_FIT : 0)));
    cy.center(cy.nodes());
    if (keep) this.reveal([keep]);
  }

  /** The zoom, and where a node is on the screen. */
  viewOf(id) {
    return { zoom: this.#cy.zoom(), ...this.#cy.$id(id).renderedPosition() };
  }

  restore(id, { zoom, x, y }) {
    this.#cy.zoom(zoom);
    const now = this.viewOf(id);
    this.#cy.panBy({ x: x - now.x, y: y - now.y });
  }

  onMove(listener) {
    this.#cy.on("viewport", listener);
  }

  zoom(factor) {
    const cy = this.#cy;
    cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  }
}
