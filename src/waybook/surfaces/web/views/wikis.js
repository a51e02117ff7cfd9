// The wikis, and one of them with its citations and revisions.

import { href } from "../address.js";
import { h, joined } from "../dom.js";
import { card, setAsideCard } from "../entries.js";
import { markdown } from "../markdown.js";
import { day, empty, leftOut, section } from "../parts.js";
import { memorySheet } from "./memory.js";

const row = (id, name, note) =>
  h("a.row", { href: href("wiki", { id }), "data-stop": true }, h("span.text", name), h("span.faint", note));

const retiredRow = ({ id, name, leads_to: next }) =>
  h("div.titled", row(id, name, `leads to ${next}`), h("a", { href: href("wiki", { id, revision: 1 }), "data-stop": true }, "Its revisions"));

export async function wikis(visit) {
  const { wikis: live, retired, truncated } = await visit.ask("list_wikis");
  visit.title = "Wikis";
  return memorySheet(
    live.length
      ? section("Wikis", live.length, live.map((each) => row(each.id, each.name, `revision ${each.revision}, ${day(each.updated_at)}`)))
      : empty("No wiki yet. ", h("code", "waybook wiki"), " writes them, and so can your own agent."),
    retired.length > 0 && section("Retired", retired.length, retired.map(retiredRow)),
    leftOut(truncated),
  );
}

export async function wiki(visit) {
  const page = await visit.ask("read_wiki", { name: visit.params.get("id"), revision: Number(visit.params.get("revision")) || null });
  const numbers = new Map(page.cites.map((each, at) => [each.id, at + 1]));
  const latest = page.revisions.at(-1);

  function citation(id) {
    const cited = page.cites[numbers.get(id) - 1];
    if (!cited.content) return h("sup", h("s", { title: cited.set_aside }, `[${numbers.get(id)}]`));
    const link = h(cited.set_aside ? "a.caution" : "a", { href: href("tree", { id }), title: cited.set_aside ?? cited.content }, `[${numbers.get(id)}]`);
    return h("sup", link);
  }

  const withCitations = (text) =>
    text.split(/\[\[([^[\]\n]+)\]\]/).map((part, at) => (at % 2 ? (numbers.has(part.trim()) ? citation(part.trim()) : `[[${part}]]`) : part));
  const revision = (each) =>
    each.id === page.id
      ? h("strong", each.revision)
      : h("a", { href: href("wiki", { id: latest.id, revision: each.revision }), title: day(each.updated_at) }, each.revision);
  const cited = (each) => (each.set_aside ? setAsideCard({ id: each.id, text: each.content || each.id, reason: each.set_aside, isForgotten: !each.content }) : card(each));

  visit.title = page.name;
  return memorySheet(
    h("div.titled", h("h1", page.name), h("span.faint", "Revision ", joined(page.revisions.map(revision), " "), " · ", h("a", { href: href("tree", { id: page.id }) }, "Tree"))),
    page.redirected_from && h("p.caution", `“${page.redirected_from}” is retired, and leads here.`),
    page.id !== latest.id && h("p.caution", "This is an earlier revision."),
    markdown(page.text, withCitations),
    page.cites.length > 0 && section("Cites", page.cites.length, h("ol.citations", page.cites.map((each) => h("li", cited(each))))),
  );
}
