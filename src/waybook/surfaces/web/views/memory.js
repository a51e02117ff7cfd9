// Memory: recall, lessons with what is set aside, and the tree around an entry.

import { amended, go, here, href } from "../address.js";
import { viewer } from "../api.js";
import { h } from "../dom.js";
import { awaitsReview, card, setAsideCard } from "../entries.js";
import { empty, form, leftOut, number, orMistake, section, tabs } from "../parts.js";
import { lessonsInScope, scopeIn } from "../scope.js";

const FIRST = 25;
const MOST = 1000;
const ENTRY_TYPES = new Set(["fact", "thought", "rule", "source", "datasource", "wiki", "keyword", "lesson"]);
const TABS = { memory: "Recall", lessons: "Lessons and set aside", review: "Review", wikis: "Wikis" };

export function memorySheet(...content) {
  const view = { wiki: "wikis" }[here().view] ?? here().view;
  const items = Object.entries(TABS).map(([name, text]) => [text, href(name), name === view]);
  return h("div.sheet", tabs("Memory", items), content);
}

function question(visit, label, hint) {
  const field = (name, text, placeholder) =>
    h("label.field", text, h("input", { id: `memory-${name}`, name, value: visit.params.get(name), placeholder, autocomplete: "off" }));
  const usual = Object.entries(viewer.scope).map((pair) => pair.join("=")).join(", ");
  return form(
    (given) => go(href(here().view, given)),
    field("q", label, hint),
    field("scope", "Scope", usual ? `${usual} (configured)` : "db=shop, contract=v2"),
    field("database", "Database", "a configured one"),
    h("button.primary", "Recall"),
  );
}

/** The URL's question, as the parameters of a recall. */
async function asked({ params }) {
  return {
    query: params.get("q")?.trim(),
    scope: scopeIn(params),
    database: params.get("database"),
    limit: Math.min(Math.trunc(Number(params.get("limit"))) || FIRST, MOST),
  };
}

const more = (total, limit) => leftOut(total, limit < MOST && amended({ limit: limit * 4 }));

async function newest(visit, limit) {
  const skipped = Math.max(0, Math.trunc(Number(visit.params.get("skip"))) || 0);
  const { columns, rows } = await visit.ask("search_sql", {
    sql: `SELECT id, type, kind, title, content, created_at, count(*) OVER () AS total,
            id IN (SELECT to_id FROM relations WHERE relation_type = 'supersedes') AS superseded
          FROM entries WHERE type IN ('fact', 'thought', 'rule', 'source', 'datasource')
          ORDER BY created_at DESC, rowid DESC LIMIT ${limit} OFFSET ${skipped}`,
  });
  const found = rows.map((row) => Object.fromEntries(columns.map((column, at) => [column, row[at]])));
  if (!found.length) return empty("No facts, thoughts or rules yet. Agents add them, or you can: ", h("code", 'waybook remember "…"'));
  const rest = found[0].total - skipped - found.length;
  const further = limit < MOST ? amended({ limit: limit * 4 }) : amended({ skip: skipped + found.length });
  return section(skipped ? `After the newest ${number(skipped)}` : "Newest", found[0].total, found.map((entry) => card(entry)), leftOut(rest, further));
}

async function recalled(visit, values) {
  const { items, always_on_rules: rules, rules_left_out: unshown = 0, set_aside: aside, truncated } = await visit.ask("recall_memory", values);
  const isFull = items.length >= values.limit; // else what is left out is set aside
  return [
    rules.length > 0 && section("Standing rules", rules.length + unshown, rules.map((rule) => card(rule)), leftOut(unshown)),
    section("Recalled", items.length, items.length ? items.map((item) => card(item)) : empty("Nothing matches."), isFull && more(truncated, values.limit)),
    aside.length > 0 && section("Set aside", aside.length, aside.map(setAsideCard), !isFull && leftOut(truncated, href("lessons", { q: values.query, limit: MOST }))),
  ];
}

export async function memory(visit) {
  visit.title = "Memory";
  const answer = asked(visit).then((values) => (values.query ? recalled(visit, values) : newest(visit, values.limit)));
  return memorySheet(question(visit, "Question", "What did earlier tasks find out?"), await orMistake(answer));
}

async function sorted(visit, values) {
  const { lessons: valid, set_aside: aside, truncated } = await visit.ask("recall_lessons", values);
  return [
    h(
      "div.halves",
      section("Lessons that apply", valid.length, valid.length ? valid.map((lesson) => card(lesson)) : empty("None.")),
      section("Set aside", aside.length, aside.length ? aside.map(setAsideCard) : empty("None. A lesson is set aside while its code, schema or scope differs.")),
    ),
    more(truncated, values.limit),
  ];
}

export async function review(visit) {
  const { set_aside: aside, truncated } = await visit.ask("recall_lessons", { ...(await asked(visit)), limit: MOST });
  const waiting = aside.filter(awaitsReview);
  visit.title = "Review";
  return memorySheet(
    section("Lessons whose code has changed", waiting.length, waiting.length ? waiting.map(setAsideCard) : empty("None waits for a review.")),
    leftOut(truncated),
  );
}

export async function lessons(visit) {
  const answer = asked(visit).then((values) => sorted(visit, values));
  visit.title = "Lessons";
  return memorySheet(question(visit, "Question", "Leave empty for the newest"), await orMistake(answer));
}

const arrow = ({ direction, relation }) => `${direction === "out" ? "→" : "←"} ${relation.replaceAll("_", " ")}`;

/** Why it is set aside, in the URL's scope. */
const reasonOf = (node, scoped) => (scoped?.has(node.id) ? scoped.get(node.id).reason : node.set_aside);

function branch(node, larger, scoped, repo) {
  if (node._truncated) return h("li", h("a", { href: larger, "data-stop": true }, node._truncated));
  const [[type, label]] = Object.entries(node);
  const own = ENTRY_TYPES.has(type) ? type === "wiki" && ["wiki", "Read"] : ["entity", "Source"];
  return h(
    "li",
    h(
      "div.twig",
      node.relation && h("span.faint", [node, ...(node.also ?? [])].map(arrow).join(", ")),
      h("span.tag", type),
      h("a.text", { href: href("tree", { id: node.id }), "data-stop": true }, label),
      own && !node.gone && h("a", { href: href(own[0], { id: node.id, repo }) }, own[1]),
      node.score != null && h("span.total", { title: "Path score" }, node.score.toFixed(2)),
    ),
    node.gone && h("p.reason", "This code is gone, or was both moved and changed."),
    reasonOf(node, scoped) && h("p.reason", h("strong", "Set aside: "), reasonOf(node, scoped)),
    node.contradicts && h("p.caution", `Contradicts ${node.contradicts.join(", ")}`),
    node.children?.length > 0 && h("ul", node.children.map((child) => branch(child, larger, scoped, repo))),
  );
}

export async function tree(visit) {
  const depth = Number(visit.params.get("depth")) || 2;
  const most = Number(visit.params.get("limit")) || 60;
  const root = await visit.ask("view_tree", { id: visit.params.get("id"), max_depth: depth, top_k: most });
  const [[type, label]] = Object.entries(root);
  const isWhole = type === "wiki" || !ENTRY_TYPES.has(type);
  const [entry, scoped] = await Promise.all([!isWhole && visit.ask("read_entry", { id: root.id }), lessonsInScope(visit)]);
  visit.title = label;
  return memorySheet(
    entry && card({ ...entry, set_aside: reasonOf(entry, scoped) }, true),
    h("div.titled", h("h1", "Tree"), tabs("Depth", [1, 2, 3, 4].map((each) => [`depth ${each}`, amended({ depth: each }), each === depth]))),
    h("ul.tree", branch(root, amended({ limit: Math.min(most * 4, 10_000) }), scoped, entry.repo || null)),
    !root.children.length && empty("Memory holds nothing else around it."),
  );
}
