// The map of services and repositories, and the calls between them.

import { go, href } from "../address.js";
import { h } from "../dom.js";
import { count, empty, section } from "../parts.js";
import cytoscape from "../vendor/cytoscape-3.35.1.js";
import { applicationSheet } from "./application.js";

const LINES = { http: "solid", rpc: "dashed", message: "dotted" };

/** In a circle, no line passes behind a service that it does not call. */
function draw(stage, calls, open, signal) {
  const colour = (name) => getComputedStyle(stage).getPropertyValue(`--${name}`);
  const style = () => [
    { selector: "node", style: { label: "data(id)", shape: "round-rectangle", width: (node) => node.id().length * 7 + 24, height: 30, "font-size": 13, "text-valign": "center", color: colour("ink"), "background-color": colour("wash") } },
    { selector: "edge", style: { width: 1.5, "curve-style": "bezier", "line-style": "data(line)", "target-arrow-shape": "triangle", "line-color": colour("edge"), "target-arrow-color": colour("edge") } },
  ];
  const edges = calls.map(({ source, target, kind }) => ({ data: { source, target, line: LINES[kind] } }));
  const nodes = [...new Set(calls.flatMap(({ source, target }) => [source, target]))].map((id) => ({ data: { id } }));
  const layout = { name: "circle", avoidOverlap: false, radius: Math.max(220, nodes.length * 26), startAngle: Math.PI, transform: (node, { x, y }) => ({ x: x * 1.5, y: y * 0.75 }) };
  const cy = cytoscape({
    container: stage, elements: [...nodes, ...edges], style: style(), layout, maxZoom: 1.2, userZoomingEnabled: false,
  });
  cy.on("tap", "node", ({ target }) => go(open(target.id())));
  addEventListener("theme", () => cy.style(style()), { signal });
  signal.addEventListener("abort", () => cy.destroy());
}

export async function services(visit) {
  const { services: calls, repos = [] } = await visit.ask("code_overview", { limit: 1 });
  visit.title = "Services";
  if (!calls.length) return applicationSheet(empty("No calls between services were found. A service is a folder with a manifest, or a repository."));
  const open = (name) => (repos.includes(name) ? href("overview", { repo: name }) : href("search", { q: name, type: "file" }));
  const link = (name) => h("a", { href: open(name), "data-stop": true }, name);
  const row = (each) => h("p.tie", link(each.source), "→", link(each.target), h("span.tag", each.kind), h("span.total", count(each.calls, "call")));
  const stage = h("div.stage.map", { id: "stage", role: "img", "aria-label": "A map of the calls that are listed below" });
  visit.shown = () => draw(stage, calls, open, visit.signal);
  return applicationSheet(stage, h("p.faint", "Solid is HTTP, dashed a remote call, and dotted a message."), section("Calls", calls.length, calls.map(row)));
}
