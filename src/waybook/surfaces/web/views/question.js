// A question in words, and the flow that answers it.

import { go, href } from "../address.js";
import { h } from "../dom.js";
import { card, setAsideCard } from "../entries.js";
import { empty, entityHref, form, kind, nameOf, place, placeOf, section, trust } from "../parts.js";
import { listing } from "../source.js";

async function step(visit, node, { nodes, flow }) {
  const numberOf = (id) => nodes.findIndex((each) => each.id === id) + 1;
  const arriving = flow.find((edge) => edge.to === node.id && numberOf(edge.from));
  const targets = flow.filter((edge) => edge.from === node.id && numberOf(edge.to)).map((edge) => ({ edge, entity: nodes[numberOf(edge.to) - 1] }));
  const read = ([first, last]) => visit.ask("read_source", { file_path: node.file_path, line_start: first, line_end: last, repo: node.repo });
  const runs = await Promise.all((node.has_source ? node.lines : []).map(read));
  return h(
    "li.card",
    h("p.stop", h("span.total", numberOf(node.id)), kind(node.type), h("a.name", { href: entityHref(node), "data-stop": true }, nameOf(node.id)), place(placeOf(node))),
    arriving && h("p.faint", `From ${numberOf(arriving.from)}, which ${arriving.relation} it at line ${arriving.line}`, arriving.condition && [", ", h("code", arriving.condition.text)], trust(arriving)),
    runs.length ? runs.map((source) => listing(source, node.language, targets)) : node.signature && h("pre", node.signature),
  );
}

async function answer(visit, query) {
  const found = await visit.ask("query_context", { query });
  const notes = [...found.lessons, ...found.facts].map((each) => card(each)).concat(found.set_aside.map(setAsideCard));
  if (!found.nodes.length) return empty("Nothing matches. Name a route, a function or a table.");
  return [
    notes.length > 0 && section("From memory", notes.length, notes),
    section(found.flow.length ? "The flow" : "The code", found.nodes.length, h("ol.steps", await Promise.all(found.nodes.map((node) => step(visit, node, found))))),
  ];
}

export async function ask(visit) {
  const q = visit.params.get("q")?.trim();
  const input = h("input", { id: "ask-q", name: "q", value: q, required: true, placeholder: "What happens when an order is paid?", "data-start": !q });
  visit.title = q || "Ask";
  return h(
    "div.sheet",
    form((given) => go(href("ask", given)), h("label.field", "Question", input), h("button.primary", "Ask")),
    q ? await answer(visit, q) : empty("The answer is the code that runs, in order. No model is asked."),
  );
}
