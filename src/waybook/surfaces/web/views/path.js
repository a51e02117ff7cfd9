// How one entity reaches another, hop by hop; or where the chain breaks.

import { go, href } from "../address.js";
import { h, joined } from "../dom.js";
import { setAsideCard } from "../entries.js";
import {
  codeLink, count, empty, entityHref, form, kind, legend, nameOf, place, placeOf, section, trust,
} from "../parts.js";
import { problem } from "../problems.js";
import { listing } from "../source.js";
import { suggest } from "../suggestions.js";

const ENDS = { from: "From", through: "Through (optional)", to: "To" };
const DEEPEST = 100;
const CALL_LINES = 3;
const ONLY = { conditional: "Taken ", error: "Only on an error: ", debug: "Only in debugging: " };
const HANDOFF = "Not called here: whatever is given the object may call it.";
const REASONS = {
  value: "calls a value",
  reflection: "calls by a computed name",
  external: "leaves the repository under that name",
  name: "the name fits",
  common_name: "only a common name fits",
  unknown: "no function has that name",
};

function question(values) {
  const submit = (given) => go(href("path", given));
  const field = ([name, label]) => {
    const input = h("input", { id: `path-${name}`, name, value: values[name], required: name !== "through" });
    const wrapper = h("div.field", h("label", { for: input.id }, label), input);
    suggest(input, ({ id }) => {
      input.value = id;
      const blank = input.form.querySelector("input:invalid");
      if (blank) blank.focus();
      else input.form.requestSubmit();
    });
    return wrapper;
  };
  const box = h("input", { type: "checkbox", id: "path-sure", name: "sure", value: 1, checked: Boolean(values.sure) });
  box.addEventListener("change", () => box.form.requestSubmit());
  return form(submit, Object.entries(ENDS).map(field), h("label.check", box, "No guesses"), h("button.primary", "Find"));
}

const siteLink = (id, file, line) => h("a.where", { href: href("entity", { id, line }) }, `${file}:${line}`);

const only = (condition) =>
  condition &&
  h(condition.kind === "conditional" ? "p.when.faint" : "p.when.caution", ONLY[condition.kind], h("code", condition.text), ` (line ${condition.line})`);

/** The first line, and the next ones while its brackets are open; without their common indent. */
function statement(source) {
  const lines = source.text.split("\n");
  let depth = 0;
  const last = lines.findIndex((line) => (depth += line.split("(").length - line.split(")").length) <= 0);
  const kept = last < 0 ? lines : lines.slice(0, last + 1);
  const indent = Math.min(...kept.map((line) => line.search(/\S|$/)));
  return { ...source, indent, text: kept.map((line) => line.slice(indent)).join("\n") };
}

export async function hop(visit, edge, caller, entity, tag = "li") {
  const lines = { line_start: edge.line, line_end: edge.line + CALL_LINES - 1 };
  const source = await visit.ask("read_source", { file_path: edge.file_path, ...lines }).catch(() => null);
  return h(
    `${tag}.hop`,
    { "data-tier": edge.confidence_tier },
    source ? listing(statement(source), caller.language, [{ edge, entity }]) : empty("Its source cannot be read just now."),
    h("p", trust(edge), siteLink(edge.from, edge.file_path.split("/").at(-1), edge.line)),
    edge.via === "handoff" && h("p.when.faint", HANDOFF),
    only(edge.condition),
  );
}

const stop = (entity) =>
  h("li.stop", kind(entity.type), h("a.name", { href: entityHref(entity), "data-stop": true }, nameOf(entity.id)), place(placeOf(entity)));

const gap = (site) =>
  h(
    "article.card",
    h("p", "In ", codeLink(site.from), " at ", siteLink(site.from, site.file_path, site.line), h("span.faint", ` (${REASONS[site.reason]})`)),
    h("pre", site.source),
    only(site.condition),
    h("footer", h("span", "may call ", joined(site.candidates.map(codeLink), ", "))),
  );

async function chain(visit, { path: stops, hops, note, breaks }) {
  const steps = await Promise.all(hops.map((edge, at) => hop(visit, edge, stops[at], stops[at + 1])));
  const guesses = hops.filter((edge) => edge.confidence_tier === "AMBIGUOUS").length;
  return [
    h("div.titled", h("h1", `${nameOf(stops[0].id)} reaches ${nameOf(stops.at(-1).id)} in ${count(hops.length, "hop")}`), legend()),
    guesses > 0 && h("p.caution", `${count(guesses, "hop is", "hops are")} only a guess by name; check the source there.`),
    note && h("p.caution", note),
    h("ol.chain", stops.map((entity, at) => [stop(entity), steps[at]])),
    breaks.length > 0 && section("The usual way may break at these calls", breaks.length, breaks.map(gap)),
  ];
}

function noChain({ note, breaks, related, set_aside: aside = [] }) {
  const tie = (edge) =>
    h("p.tie", codeLink(edge.from), h("span.faint", edge.relation), codeLink(edge.to), trust(edge), siteLink(edge.from, edge.file_path, edge.line));
  return [
    h("h1", "No chain of calls found"),
    note && h("p.caution", `${note.split(";")[0]}.`), // the rest of it names parameters that this page has not
    !note && !breaks.length && empty("No unresolved call that the start reaches could close the gap."),
    breaks.length > 0 && section("It may break at these calls", breaks.length, breaks.map(gap)),
    aside.map(setAsideCard),
    related.length > 0 && section("Related, but not as a chain of calls", null, related.map(tie)),
  ];
}

async function answer(visit, values) {
  const { from, to, through, sure } = values;
  if (!from || !to) return empty("Name two functions, classes or files to see the usual chain of calls between them.");
  try {
    const found = await visit.ask("code_path", { from, to, through, max_depth: DEEPEST, min_confidence: sure && 0.31 });
    return found.path.length ? await chain(visit, found) : noChain(found);
  } catch (error) {
    if (!["ambiguous", "not_found", "invalid"].includes(error.code)) throw error;
    // The error does not say which end it means, so each is tried by itself.
    for (const name of Object.keys(ENDS).filter((each) => values[each])) {
      const fault = await visit.ask("code_entity", { id: values[name], limit: 1 }).then(() => null, (each) => each);
      if (fault) return problem(fault, name);
    }
    throw error;
  }
}

export async function path(visit) {
  const values = Object.fromEntries(visit.params);
  const asked = question(values);
  visit.title = "Path";
  asked.querySelector("input:invalid")?.setAttribute("data-start", "");
  return h("div.sheet", asked, await answer(visit, values));
}
