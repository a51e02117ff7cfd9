// The graph around one entity. A click, or Enter, opens a node's neighbours; the URL keeps what is open.

import { amended, go, href } from "../address.js";
import { fill, h } from "../dom.js";
import { Canvas } from "../graph/canvas.js";
import { FIRST, grow, keyOf, LEFT, neighboursOf, RIGHT } from "../graph/tree.js";
import { keeper, kept } from "../kept.js";
import {
  completeness, count, empty, entityHref, entityRow, kind, leftOut, legend, longList, nameOf, place, placeOf, section, tabs, trust,
} from "../parts.js";
import { unresolved } from "./entity.js";

const MOST_NEIGHBOURS = 20_000;
const KINDS = {
  calls: { relations: ["calls", "instantiates"], sides: ["Callers", "Callees"] },
  inheritance: { relations: ["inherits", "overrides"], sides: ["Derived", "Bases"] },
  imports: { relations: ["imports"], sides: ["Imported by", "Imports"] },
  all: {
    relations: ["inherits", "overrides", "calls", "instantiates", "imports", "contains", "references", "reads", "writes", "mentions"],
    sides: ["Reached from", "Reaches"],
  },
};
const USUAL_KIND = { function: "calls", method: "calls", file: "imports" };

let carried = null; // the place, from one address of a graph to the next

class Explorer {
  open = new Map();
  loaded = new Map();
  stage = h("div.stage", { id: "stage", tabindex: 0, "data-start": true, role: "application", "aria-label": "Graph; use the arrow keys and Enter" });
  panel = h("aside.panel");
  spoken = h("div.unseen", { "aria-live": "polite" });

  constructor(visit, root, edges) {
    Object.assign(this, { visit, root, edges, chosen: `=${root.id}` });
    for (const side of [LEFT, RIGHT]) this.open.set(keyOf(side, root.id), FIRST);
    for (const each of visit.params.getAll("open")) {
      const [, shown, key] = /^(\d+)([<>].+)$/s.exec(each) ?? [];
      if (key) this.open.set(key, Number(shown));
    }
  }

  async load(key) {
    if (this.loaded.has(key)) return;
    const side = key[0] === "<" ? LEFT : RIGHT;
    const walk = await this.visit.ask("code_neighbors", {
      id: key.slice(1) === this.root.id ? this.visit.params.get("id") : key.slice(1), // a name means all its overloads
      direction: side === LEFT ? "in" : "out",
      relations: this.edges.relations,
      min_confidence: this.visit.params.get("sure") && 0.31,
      limit: MOST_NEIGHBOURS,
    });
    const total = walk.nodes.length + (walk.truncated ?? 0);
    this.loaded.set(key, { neighbours: neighboursOf(walk, side, this.edges.relations), total, walk });
  }

  /** A node in the URL may be gone from the code since; the rest is still shown. */
  async loadAll() {
    const unlessGone = (key) => (error) => {
      if (!["not_found", "ambiguous"].includes(error.code)) throw error;
      this.open.delete(key);
    };
    await Promise.all([...this.open.keys()].map((key) => this.load(key).catch(unlessGone(key))));
  }

  start() {
    this.canvas = new Canvas(this.stage, (id) => this.toggle(id), this.visit.signal);
    this.stage.addEventListener("keydown", (event) => this.onKey(event));
    this.stage.addEventListener("click", () => this.stage.focus()); // cytoscape takes the focus away on a press
    this.draw(this.chosen);
    const place = kept("graph") ?? carried;
    carried = null;
    if (this.tree.nodes.has(place?.chosen)) this.canvas.restore((this.chosen = place.chosen), place);
    else this.canvas.fit(this.chosen);
    this.keep = keeper("graph");
    this.canvas.onMove(() => this.keep(this.place()));
    this.choose(this.chosen);
  }

  place = () => ({ chosen: this.chosen, ...this.canvas.viewOf(this.chosen) });

  keyFor = (node) => node.key ?? keyOf(Math.sign(node.column), node.entity.id);

  draw(steady) {
    this.tree = grow(this.root, this.open, this.loaded);
    this.canvas.draw(this.tree, (node) => this.open.has(this.keyFor(node)), steady);
  }

  async toggle(id) {
    const node = this.tree.nodes.get(id);
    this.choose(id);
    if (!node.column) return;
    const key = this.keyFor(node);
    const shown = this.open.get(key) ?? 0;
    if (shown && node.entity) this.open.delete(key);
    else this.open.set(key, shown + FIRST);
    try {
      await this.load(key);
    } catch (error) {
      this.open.delete(key);
      this.panel.prepend(h("p.caution", { role: "alert" }, error.message));
      return;
    }
    if (this.visit.signal.aborted) return;
    const grown = node.entity ? id : node.parent.id;
    this.draw(grown);
    this.choose([this.chosen, grown, this.tree.root.id].find((each) => this.tree.nodes.has(each)));
    const children = this.tree.nodes.get(grown)?.children.filter((child) => child.column * node.column > 0) ?? [];
    this.canvas.reveal([this.chosen, ...children.slice(-FIRST - 1).map((child) => child.id)]);
    const isUsual = ([each, total]) => each.slice(1) === this.root.id && total === FIRST;
    const open = [...this.open].filter((pair) => !isUsual(pair)).map(([each, total]) => `${total}${each}`);
    history.replaceState(history.state, "", amended({ open }));
  }

  choose(id) {
    this.chosen = id;
    this.canvas.mark(id);
    this.keep(this.place());
    const node = this.tree.nodes.get(id);
    this.spoken.textContent = node.entity ? nameOf(node.entity.id) : `${node.more} more`;
    this.describe(node.entity ? node : node.parent, node.column ? [Math.sign(node.column)] : [LEFT, RIGHT]);
  }

  describe({ entity, edge }, sides) {
    const row = (each) => entityRow(each.entity, { address: amended({ id: each.entity.id, open: null }), extra: trust(each.edge) });
    const list = (side) => {
      const { neighbours, total, walk } = this.loaded.get(keyOf(side, entity.id)) ?? {};
      if (!neighbours) return null;
      const isBuilding = (each) => this.edges === KINDS.calls && each.edge.relation === "instantiates";
      const [main, built] = [neighbours.filter((each) => !isBuilding(each)), neighbours.filter(isBuilding)];
      const rows = (some) => (some.length ? longList(some, row, 8, (each) => each.entity.id) : empty("None found."));
      return [
        section(this.edges.sides[side === LEFT ? 0 : 1], total - built.length, rows(main), leftOut(total - neighbours.length)),
        built.length > 0 && section(side === LEFT ? "Built by" : "Builds", built.length, rows(built)),
        unresolved(walk, side === LEFT ? "of this name" : "in it", () => walk),
        completeness(walk.caveats),
      ];
    };
    fill(
      this.panel,
      h("h1", kind(entity.type), h("span.name", nameOf(entity.id))),
      place(placeOf(entity)),
      entity.description && h("p.faint", entity.description),
      entity.overloads?.length > 0 && h("p.faint", `With the edges of ${count(entity.overloads.length, "more overload")}.`),
      edge && h(
        "p.faint",
        `${edge.relation} at `,
        h("a.where", { href: href("entity", { id: edge.from, line: edge.line }) }, `${edge.file_path.split("/").at(-1)}:${edge.line}`),
        trust(edge),
      ),
      h(
        "div.actions",
        h("a.button", { href: entityHref(entity) }, "Source"),
        edge && h("a.button", { href: amended({ id: entity.id, open: null }) }, "Centre here"),
      ),
      sides.map(list),
    );
  }

  /** The next node up or down its column, or the nearest child or the parent to one side. */
  beside(node, across, down) {
    if (across * node.column < 0) return node.parent;
    const some = across
      ? node.children.filter((child) => child.column === node.column + across)
      : [...this.tree.nodes.values()].filter((each) => each.column === node.column && (each.y - node.y) * down > 0);
    return some.sort((a, b) => Math.abs(a.y - node.y) - Math.abs(b.y - node.y))[0];
  }

  onKey(event) {
    const node = this.tree.nodes.get(this.chosen);
    const move = (across, down) => () => {
      const next = this.beside(node, across, down) ?? node;
      this.choose(next.id);
      this.canvas.reveal([next.id]);
    };
    const { entity } = node.entity ? node : node.parent;
    const act = {
      ArrowLeft: move(LEFT, 0),
      ArrowRight: move(RIGHT, 0),
      ArrowUp: move(0, -1),
      ArrowDown: move(0, 1),
      Enter: () => this.toggle(node.id),
      s: () => go(entityHref(entity)),
      c: () => go(amended({ id: entity.id, open: null })),
      f: () => this.canvas.fit(),
      "+": () => this.canvas.zoom(1.25),
      "-": () => this.canvas.zoom(0.8),
    }[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  }
}

async function startingPoints(visit) {
  const { entities } = await visit.ask("code_important");
  return h(
    "div.sheet",
    h("h1", "Graph"),
    h("p.faint", "Press / to find the entity to start from, or take one of the most connected."),
    h("div.rows", entities.map((entity) => entityRow(entity, { address: entityHref(entity, "graph") }))),
  );
}

function toolbar(visit, explorer, current) {
  const onchange = ({ target }) => {
    carried = explorer.place();
    go(amended({ sure: target.checked && 1 }));
  };
  const button = (text, label, onclick) => h("button", { type: "button", "aria-label": label, onclick }, text);
  return h(
    "div.toolbar",
    tabs("Edges", Object.keys(KINDS).map((name) => [name, amended({ edges: name, open: null }), name === current])),
    h("label.check", h("input", { type: "checkbox", checked: visit.params.has("sure"), onchange }), "No guesses"),
    legend(),
    h(
      "div.actions",
      button("−", "Zoom out", () => explorer.canvas.zoom(0.8)),
      button("+", "Zoom in", () => explorer.canvas.zoom(1.25)),
      button("Fit", "Fit", () => explorer.canvas.fit()),
    ),
  );
}

export async function graph(visit) {
  visit.title = "Graph";
  if (!visit.params.get("id")) return startingPoints(visit);
  const root = await visit.ask("code_entity", { id: visit.params.get("id"), limit: 1 });
  const asked = visit.params.get("edges");
  const edges = Object.hasOwn(KINDS, asked) ? asked : (USUAL_KIND[root.type] ?? "all");
  const explorer = new Explorer(visit, root, KINDS[edges]);
  await explorer.loadAll();
  visit.title = `${nameOf(root.id)} · Graph`;
  visit.shown = () => explorer.start();
  const key = (name, meaning) => h("span", h("kbd", name), meaning);
  const hints = h("p.hints", key("arrows", "move"), key("Enter", "or a click opens and closes"), key("s", "source"), key("c", "centre"), key("f", "fit"));
  return h("div.graph", toolbar(visit, explorer, edges), explorer.stage, hints, explorer.panel, explorer.spoken);
}
