// A newcomer's map of one repository; or, where there are several, the list to choose from.

import { amended } from "../address.js";
import { fill, h, joined } from "../dom.js";
import { keeper, kept } from "../kept.js";
import {
  codeLink, count, day, empty, entityRow, leftOut, longList, number, section, stroke, tabs, TIERS,
} from "../parts.js";

const MEASURES = { degree: "Most connected", pagerank: "Most relied on", betweenness: "Most passed through" };
const COMMUNITIES = 9;

export function repositories(repos) {
  const row = (repo) =>
    h(
      "a.row",
      { href: amended({ repo: repo.name }), "data-stop": true },
      h("span.name", repo.name),
      h("span.faint", [
        count(repo.files, "file"), count(repo.entities, "entity", "entities"), repo.commit.slice(0, 12), day(repo.indexed_at),
      ].filter(Boolean).join(" · ")),
    );
  return h("div.sheet", h("h1", "Choose a repository"), longList(repos, row, 30, (repo) => repo.name));
}

const tally = (counts) => Object.entries(counts).map(([name, total]) => `${number(total)} ${name}`).join(", ");

function figures(status, stats) {
  const figure = (value, label, tier) => h("div", h("strong", number(value)), h("span", tier && stroke(tier), label));
  return h(
    "div.figures",
    figure(status.files, "files"),
    figure(stats.entities, "entities"),
    Object.entries(TIERS).map(([tier, [word]]) =>
      figure(stats.edges_by_tier[tier] ?? 0, tier === "AMBIGUOUS" ? "guesses" : `${word} edges`, tier)),
    figure(stats.unresolved_calls, "unresolved calls"),
  );
}

function community({ id, files, file_paths: paths, folders, entities, uses }, all) {
  const used = (other) =>
    h("a", { href: amended({ group: other, limit: other > all.length ? other : all.length }) }, `${other} ${all[other - 1]?.folders[0] ?? ""}`);
  const keep = keeper(`group ${id}`);
  return h(
    "article.card.community",
    { "data-group": id, tabindex: -1 },
    h("h3", h("span.tag", id), h("span", folders.join(", "))),
    uses.length > 0 && h("p.faint", "Uses ", joined(uses.map(used), ", ")),
    h("div.rows", entities.map((entity) => entityRow(entity))),
    h(
      "details",
      { open: kept(`group ${id}`), ontoggle: ({ target }) => keep(target.open) },
      h("summary", count(files, "file")),
      longList(paths, (path) => h("p", { tabindex: -1 }, codeLink(path)), 12, (path) => path),
    ),
  );
}

/** It may be slow to work out, so the page does not wait for it. */
function ranking(visit) {
  const by = visit.params.get("by") ?? "degree";
  const rows = h("div.rows", empty("Working it out…"));
  const row = (entity) => entityRow(entity, { extra: h("span.total", { title: "Edges" }, number(entity.degree)) });
  visit.ask("code_important", { by, limit: 12 }).then(
    ({ entities }) => fill(rows, entities.map(row)),
    (error) => fill(rows, empty(error.message)),
  );
  return h("section", tabs("Measures", Object.entries(MEASURES).map(([key, text]) => [text, amended({ by: key }), key === by])), rows);
}

function gaps(status, cycles) {
  const cycle = (files) =>
    h("details", h("summary", `${count(files.length, "file")}, with ${files[0]}`), joined(files.map(codeLink), ", "));
  const problem = ({ file_path: file, problem: text, indexed }) =>
    h("p", { tabindex: -1 }, indexed ? codeLink(file) : h("span.name", file), " ", h("span.faint", text));
  const { problems, truncated = 0 } = status;
  return [
    cycles.length > 0 && section("Import cycles", cycles.length, longList(cycles, cycle, 5)),
    problems.length > 0 &&
      section("Skipped or partly read", problems.length + truncated, longList(problems, problem, 5), leftOut(truncated)),
  ];
}

export async function overview(visit) {
  const limit = Number(visit.params.get("limit")) || COMMUNITIES;
  const status = await visit.ask("status");
  const [map, stats] = await Promise.all([visit.ask("code_overview", { limit }), visit.ask("code_stats")]);
  const unsupported = tally(status.unsupported_files);
  visit.title = status.repo;
  visit.shown = () => document.querySelector(`[data-group="${Number(visit.params.get("group"))}"]`)?.focus();
  return h(
    "div.sheet.wide",
    h("h1", status.repo),
    h("p.faint", tally(status.files_by_language) || "No source files were found.", unsupported && ` · not indexed: ${unsupported}`),
    map.frameworks.length > 0 && h("p.faint", `Built on ${map.frameworks.join(", ")}`),
    status.notes.map((note) => h("p.caution", note)),
    figures(status, stats),
    map.communities.length > 0 &&
      section("Files that work together", null, h("div.cards", map.communities.map((each) => community(each, map.communities))), leftOut(map.truncated, amended({ limit: limit * 4 }))),
    h(
      "div.halves",
      section("Entry points", null, map.entry_points.length ? longList(map.entry_points, entityRow, 12) : empty("None found.")),
      ranking(visit),
      gaps(status, map.import_cycles),
    ),
  );
}
