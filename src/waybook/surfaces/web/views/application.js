// The application: its routes by service, one route's flow, and its tables and settings.

import { amended, go, here, href } from "../address.js";
import { h, joined } from "../dom.js";
import {
  codeLink, count, empty, entityHref, entityRow, form, kind, leftOut, legend, longList, nameOf, place, placeOf, section, tabs, trust,
} from "../parts.js";
import { hop } from "./path.js";

const TABS = { routes: "Routes", services: "Services", data: "Tables and settings" };
const MOST = 20_000;
const DEEPEST = 7;
const NO_GUESSES = 0.31;

export function applicationSheet(...content) {
  const view = { route: "routes" }[here().view] ?? here().view;
  return h("div.sheet", tabs("Application", Object.entries(TABS).map(([name, text]) => [text, href(name), name === view])), content);
}

const routeRow = (each) =>
  h(
    "a.row.route",
    { href: entityHref(each, "route"), "data-stop": true },
    h("span.method", { "data-method": each.method }, each.method),
    h("code", each.path),
    h("span.faint", each.handler && !nameOf(each.handler.id).includes("<") ? nameOf(each.handler.id) : ""),
    h("span.total", [each.caller_count && count(each.caller_count, "caller"), each.tests && count(each.tests, "test")].filter(Boolean).join(", ")),
  );

export async function routes(visit) {
  const q = visit.params.get("q");
  const [found, map] = await Promise.all([visit.ask("code_routes", { q, limit: MOST }), visit.ask("code_overview", { limit: 1 })]);
  const folders = Object.keys(map.routes).sort((a, b) => b.length - a.length);
  const serviceOf = ({ repo, file_path: file }) => {
    const path = found.repos ? `${repo}/${file}` : file;
    return folders.find((each) => path.startsWith(`${each.replace(":", "/")}/`)) ?? repo;
  };
  const request = ({ method, path, caller, line, repo }) =>
    h("a.row", { href: entityHref({ id: caller, repo }, "entity", line), "data-stop": true }, h("code", `${method} ${path}`), place(caller));
  visit.title = "Routes";
  return applicationSheet(
    form(
      (given) => go(amended(given)),
      h("label.field", "Route", h("input", { id: "routes-q", name: "q", value: q, placeholder: "A path, a method or a handler" })),
      h("button.primary", "Find"),
    ),
    !found.routes.length && empty(q ? "No route matches." : "No routes were found in a framework that waybook knows."),
    [...Map.groupBy(found.routes, serviceOf)].map(([service, some]) => section(service, some.length, longList(some, routeRow, 40))),
    leftOut(found.truncated),
    found.unmatched.length > 0 && section("Requests that fit no route", found.unmatched.length, longList(found.unmatched, request, 8)),
  );
}

/** For each entity that a walk reaches, the edge by which it is nearest to the start. */
function nearestEdges(walk, start) {
  const leaving = Map.groupBy(walk.edges, (edge) => edge.from);
  const arrived = new Map([[start, null]]);
  for (const id of arrived.keys()) for (const edge of leaving.get(id) ?? []) if (!arrived.has(edge.to)) arrived.set(edge.to, edge);
  return arrived;
}

/** The calls that lead to a table, as a tree; and the handler, even if it leads to none. */
async function flow(visit, route, walk) {
  const entities = new Map([...walk.start, ...walk.nodes].map((each) => [each.id, each]));
  const arrived = nearestEdges(walk, route.id);
  const accesses = walk.edges.filter((edge) => entities.get(edge.to)?.type === "table" && arrived.has(edge.from));
  const shown = new Set(new Map(accesses.map((edge) => [`${edge.from} ${edge.relation} ${edge.to}`, edge])).values());
  for (const id of [route.handler?.id, ...accesses.map((edge) => edge.from)]) {
    for (let edge = arrived.get(id); edge; edge = arrived.get(edge.from)) shown.add(edge);
  }
  const below = Map.groupBy([...shown].sort((a, b) => a.line - b.line), (edge) => edge.from);
  const step = async (edge) => {
    const entity = entities.get(edge.to);
    const isTable = entity.type === "table";
    const [site, rest] = await Promise.all([
      !isTable && shown.size <= 40 && hop(visit, edge, entities.get(edge.from), entity, "div"),
      Promise.all((below.get(edge.to) ?? []).map(step)),
    ]);
    return h(
      "li",
      site,
      edge.middleware?.length > 0 && h("p.faint", "After ", joined(edge.middleware.map((id) => codeLink(id)), ", ")),
      h(
        "p.stop",
        kind(entity.type),
        isTable && h("a.tag", { href: href("entity", { id: edge.from, line: edge.line }), "data-relation": edge.relation }, edge.relation),
        h("a.name", { href: entityHref(entity), "data-stop": true }, isTable ? entity.name.replace(/^table:/, "") : nameOf(entity.id)),
        !site && trust(edge),
        !isTable && place(placeOf(entity)),
      ),
      rest.length > 0 && h("ul", rest),
    );
  };
  return [
    h("ul.flow", await Promise.all((below.get(route.id) ?? []).map(step))),
    !route.handler && empty("Its handler is external, or was not found."),
    route.handler && !accesses.length && empty(`No table is reached within ${DEEPEST} calls, without guesses.`),
    leftOut(walk.truncated),
  ];
}

export async function route(visit) {
  const found = await visit.ask("code_entity", { id: visit.params.get("id"), limit: 1 });
  const along = { relations: ["calls", "reads", "writes"], depth: DEEPEST, limit: MOST, min_confidence: NO_GUESSES };
  const [{ routes: all }, walk, callers] = await Promise.all([
    visit.ask("code_routes", { limit: MOST }),
    visit.ask("code_neighbors", { id: found.id, ...along }),
    visit.ask("code_callers", { id: found.id, limit: MOST }),
  ]);
  const own = all.find((each) => each.id === found.id);
  if (!own) return applicationSheet(empty(codeLink(found.id), " is no route."));
  const caller = (entity) => {
    const edge = callers.edges.find((each) => each.from === entity.id);
    return entityRow(entity, { address: entityHref(entity, "entity", edge?.line), extra: edge && trust(edge) });
  };
  visit.title = `${own.method} ${own.path}`;
  return applicationSheet(
    h("div.titled", h("h1", visit.title), h("a", { href: href("graph", { id: (own.handler ?? own).id }) }, "All that it calls")),
    section("Requested by", callers.nodes.length, callers.nodes.length ? longList(callers.nodes, caller, 4) : empty("No request was found.")),
    section("From its handler to the tables", null, await flow(visit, own, walk)),
    legend(),
  );
}

export async function data(visit) {
  const listed = async (title, type) => {
    const { entities, truncated } = await visit.ask("code_search", { q: type, type, limit: MOST });
    const rows = longList(entities.toSorted((a, b) => a.id.localeCompare(b.id)), (each) => entityRow(each), 40, (each) => each.id);
    return section(title, entities.length, entities.length ? rows : empty("None found."), leftOut(truncated));
  };
  visit.title = TABS.data;
  return applicationSheet(
    h("p.faint", "Each opens with its readers and writers. So does a field: press / to find one."),
    h("div.halves", await Promise.all([listed("Tables", "table"), listed("Environment variables", "env")])),
  );
}
