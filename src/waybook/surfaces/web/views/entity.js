// One entity: what reaches it on the left, its source in the middle, what it reaches on the right.

import { amended, href } from "../address.js";
import { fill, h } from "../dom.js";
import { card, setAsideCard } from "../entries.js";
import {
  completeness, count, empty, entityHref, entityRow, kind, leftOut, legend, longList, mainFirst, nameOf, section, trust,
} from "../parts.js";
import { lessonsInScope } from "../scope.js";
import { listing } from "../source.js";

const MOST_EDGES = 20_000;
const LINES = 1500;
const FIRST_ROWS = 12;
const ARRIVING = {
  calls: "Callers", instantiates: "Built by", overrides: "Overridden by", inherits: "Subclasses",
  writes: "Written by", reads: "Read by", imports: "Imported by", references: "Used by", mentions: "Mentioned in",
};
const LEAVING = {
  calls: "Callees", overrides: "Overrides", inherits: "Inherits from", contains: "Contains", instantiates: "Builds",
  writes: "Writes", reads: "Reads", imports: "Imports", references: "Refers to", mentions: "Mentions", co_changes: "Changes with",
};

function paired(edges, entities, end) {
  const known = new Map(entities.map((each) => [each.id, each]));
  return edges.map((edge) => ({ edge, entity: known.get(edge[end]) }));
}

const callerRow = ({ edge, entity }) =>
  entityRow(entity, {
    address: entityHref(entity, "entity", edge.line),
    where: `${edge.file_path}:${edge.line}`,
    extra: trust(edge),
  });

const calleeRow = ({ edge, entity }) => entityRow(entity, { extra: trust(edge) });

function groups(pairs, titles, rowOf, noCalls) {
  return Object.entries(titles).map(([relation, title]) => {
    const byEntity = Map.groupBy(pairs.filter(({ edge }) => edge.relation === relation), ({ entity }) => entity.id);
    const some = [...byEntity.values()].map((same) => same.reduce((a, b) => (b.edge.confidence_score > a.edge.confidence_score ? b : a)));
    if (!some.length) return relation === "calls" && noCalls && section(title, 0, empty(noCalls));
    const list = longList(some, rowOf, FIRST_ROWS, ({ entity }) => entity.id);
    return section(title, some.length, relation === "contains" ? h("div.members", list) : list);
  });
}

/** `askForAll` gives the calls again, with all their sites. */
export function unresolved(calls, text, askForAll) {
  if (!calls?.unresolved) return null;
  const site = ({ from, name, file_path: file, line }) =>
    h("a", { href: href("entity", { id: from, line }), "data-stop": true }, `${name || "a value"} at ${file.split("/").at(-1)}:${line}`);
  const rest = calls.unresolved - calls.unresolved_sites.length;
  const onclick = async () => fill(sites, longList((await askForAll()).unresolved_sites, site, 100));
  const sites = h("div", calls.unresolved_sites.map(site), rest > 0 && h("button.more", { type: "button", onclick }, `Show ${rest} more`));
  return h(
    "details.unresolved",
    h("summary", `${count(calls.unresolved, "call")} ${text} could not be bound`),
    sites,
  );
}

/** The first lines, or those around `line` if it lies past them. */
function shownLines(found, line, from) {
  const first = from || (line >= found.line_start + LINES && line <= found.line_end ? line - 100 : found.line_start);
  return { line_start: first, line_end: Math.min(found.line_end, first + LINES - 1) };
}

async function sourceOf(visit, found, targets) {
  const line = Number(visit.params.get("line")) || Number(/:(\d+)$/.exec(visit.params.get("id"))?.[1]);
  const lines = shownLines(found, line, Number(visit.params.get("start")));
  if (!found.file_path || lines.line_end < lines.line_start) return empty("There are no lines here.");
  const source = await visit.ask("read_source", { file_path: found.file_path, ...lines }).catch((error) => {
    if (!error.message.startsWith("There are no lines") && error.code !== "unavailable") throw error;
    return { problem: error.message };
  });
  if (source.problem) return empty(source.problem);
  const turn = (total, word, start) =>
    total > 0 && h("a.turn", { href: amended({ start, line: null }) }, count(total, `${word} line`));
  return [
    turn(source.line_start - found.line_start, "earlier", Math.max(found.line_start, source.line_start - LINES)),
    listing(source, found.language, targets, line),
    turn(found.line_end - source.line_end, "later", source.line_end + 1),
  ];
}

function heading(found, owner) {
  const { id, file_path: file, line_start: line } = found;
  const action = (text, view, values) => h("a.button", { href: href(view, values) }, text);
  return h(
    "header.heading",
    h("h1", kind(found.type), h("span.name", nameOf(id))),
    h(
      "p.faint",
      `${found.language} ${found.type}`,
      owner && owner.type !== "file" && [" of ", h("a", { href: entityHref(owner) }, nameOf(owner.id))],
      found.type !== "file" && file && [" in ", h("a", { href: href("entity", { id: file, line }) }, `${file}:${line}`)],
    ),
    h(
      "div.actions",
      found.type === "route" && action("Flow", "route", { id }),
      action("Graph", "graph", { id }),
      action("Path from here", "path", { from: id }),
      action("Path to here", "path", { to: id }),
      action("Impact", "impact", { id }),
      action("Memory", "tree", { id }),
    ),
  );
}

/** Left and right move between the three columns. */
function changePane(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || event.altKey || event.metaKey || event.shiftKey || event.target.matches("input")) return;
  const panes = [...event.currentTarget.querySelectorAll("aside, .middle")];
  const next = panes[panes.findIndex((pane) => pane.contains(event.target)) + step];
  (next?.matches("aside") ? next.querySelector(".row") : next)?.focus();
}

export async function entity(visit) {
  const found = await visit.ask("code_explain", { id: visit.params.get("id"), limit: MOST_EDGES });
  const arriving = mainFirst(paired(found.in_edges, found.in_neighbors, "from"));
  const leaving = paired(found.out_edges, found.out_neighbors, "to");
  const isCallable = ["function", "method"].includes(found.type);
  const [source, callers, callees, scoped] = await Promise.all([
    sourceOf(visit, found, leaving.filter(({ edge }) => !["co_changes", "overrides"].includes(edge.relation))),
    isCallable && found.unresolved > 0 && visit.ask("code_callers", { id: found.id, limit: 1 }),
    isCallable && visit.ask("code_callees", { id: found.id, limit: 1 }),
    lessonsInScope(visit),
  ]);
  const notes = [...found.lessons, ...found.set_aside].map((each) => scoped?.get(each.id) ?? each);
  const [callersGroup, ...otherArriving] = groups(arriving, ARRIVING, callerRow, isCallable && "None found.");
  const [calleesGroup, ...otherLeaving] = groups(leaving, LEAVING, calleeRow, isCallable && "None in this repository.");
  visit.title = nameOf(found.id);
  visit.shown = () => document.querySelector(".line.marked")?.scrollIntoView({ block: "center" });
  return h(
    "div.entity",
    { onkeydown: changePane },
    heading(found, arriving.find(({ edge }) => edge.relation === "contains")?.entity),
    h(
      "aside.arriving",
      { "aria-label": "What reaches it" },
      callersGroup,
      unresolved(callers, "of this name", () => visit.ask("code_callers", { id: found.id, limit: MOST_EDGES })),
      found.type !== "section" && completeness(found.caveats),
      otherArriving,
      !callersGroup && !otherArriving.some(Boolean) && empty("Nothing found that uses it."),
      leftOut(found.truncated),
    ),
    h(
      "div.middle",
      { tabindex: 0, "data-start": true, role: "region", "aria-label": "Source" },
      h(
        "div.notes",
        found.description && h("p.text.faint", found.description),
        notes.map((each) => (each.reason ? setAsideCard(each) : card(each))),
        found.overloads &&
          section("Overloads, whose edges are shown too", found.overloads.length, longList(found.overloads, entityRow, 3)),
      ),
      source,
    ),
    h(
      "aside.leaving",
      { "aria-label": "What it reaches" },
      calleesGroup,
      unresolved(callees, "in it", () => visit.ask("code_callees", { id: found.id, limit: MOST_EDGES })),
      otherLeaving,
      isCallable && legend(),
    ),
  );
}
