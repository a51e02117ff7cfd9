// All the matches of a search.

import { amended } from "../address.js";
import { h } from "../dom.js";
import { count, empty, entityRow, leftOut, placeOf, tabs } from "../parts.js";

const TYPES = ["", "class", "interface", "function", "method", "variable", "route", "table", "file", "section"];
const FIRST = 100;

export async function search(visit) {
  const { q = "", type = "", limit: asked } = Object.fromEntries(visit.params);
  const limit = Number(asked) || FIRST;
  if (!q.trim()) return h("div.sheet", empty("Press / and type a name, or some words."));
  const { entities, truncated = 0, repos } = await visit.ask("code_search", { q, type, limit });
  const row = (entity) =>
    entityRow(entity, {
      where: repos ? `${entity.repo} · ${placeOf(entity)}` : placeOf(entity),
      extra: entity.description && h("span.about", entity.description),
    });
  visit.title = q;
  return h(
    "div.sheet",
    h("h1", `${count(entities.length + truncated, "result")} for “${q}”`),
    tabs("Types", TYPES.map((each) => [each || "all", amended({ type: each, limit: null }), each === type])),
    entities.length ? h("div.rows", entities.map(row)) : empty("Nothing matches. Try a part of the name."),
    leftOut(truncated, amended({ limit: limit * 5 })),
  );
}
