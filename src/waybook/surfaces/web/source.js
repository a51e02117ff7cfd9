// Numbered source, in which each call that the graph knows is a link, underlined by its tier.

import { h, openDialog } from "./dom.js";
import { entityHref, entityRow, nameOf } from "./parts.js";
import { tinted } from "./tint.js";

const QUIET = ["references", "reads", "writes"];

/** The `{edge, entity, column}` of each line of a file, surest first. */
function byLine(targets, filePath) {
  const sites = targets
    .filter(({ edge }) => edge.file_path === filePath)
    .flatMap((each) => [[each.edge.line, each.edge.column], ...(each.edge.other_sites ?? [])].map(([line, column]) => ({ ...each, line, column })));
  return Map.groupBy(sites.sort((a, b) => b.edge.confidence_score - a.edge.confidence_score), (each) => each.line);
}

/** A link; or a choice, where several targets are as likely as the first. */
function site(targets, text) {
  const [{ edge, entity }] = targets;
  const isRival = (each) => each.edge.relation === edge.relation && each.edge.confidence_score === edge.confidence_score;
  const rivals = [...new Map(targets.filter(isRival).map((each) => [each.entity.id, each.entity])).values()];
  const marks = { "data-tier": edge.confidence_tier, tabindex: -1 };
  if (rivals.length < 2) {
    return h(QUIET.includes(edge.relation) ? "a.site.quiet" : "a.site", { href: entityHref(entity), title: `${edge.relation} ${entity.id}`, ...marks }, text);
  }
  const choose = () => {
    const rows = h("form", { method: "dialog", onclick: () => dialog.close() }, h("h2", `Which ${text}?`), h("div.rows", rivals.map((each) => entityRow(each))), h("button", "Close"));
    const dialog = openDialog(`Which ${text}?`, rows);
  };
  return h("a.site", { role: "button", title: `One of ${rivals.length}`, onclick: choose, ...marks }, text);
}

/** A target belongs to the first word of its name from its column on. */
function code(tokens, targets, indent) {
  let next = indent + 1;
  const ends = tokens.map(([text]) => (next += [...text].length));
  const tokenOf = ({ entity, column }) =>
    tokens.findIndex(([text, tone], at) => ends[at] > (column ?? 0) && text === entity.name && (tone === "word" || tone === "keyword"));
  const placed = Map.groupBy(targets, tokenOf);
  const pieces = tokens.map(([text, tone], at) =>
    placed.has(at) ? site(placed.get(at), text) : tone && tone !== "word" ? h(`span.${tone}`, text) : text);
  // An operator, an alias or a constructor is called without its name on the line.
  const unnamed = placed.get(-1)?.find(({ edge }) => edge.relation === "calls");
  return [pieces, unnamed && h("span.implied", site([unnamed], nameOf(unnamed.entity.id)))];
}

/** The source's `indent` is how many characters were taken from the start of each line. */
export function listing(source, language, targets, markedLine) {
  const sites = byLine(targets, source.file_path);
  const lines = tinted(source.text.replaceAll("\r", ""), language).map((tokens, at) => {
    const line = source.line_start + at;
    const here = sites.get(line) ?? [];
    const isCall = here.some(({ edge }) => edge.relation === "calls");
    return h(
      `div.line${line === markedLine ? ".marked" : ""}${isCall ? ".calls" : ""}`,
      { "data-line": line },
      h("code", code(tokens, here, source.indent ?? 0)),
    );
  });
  return h("div.source", lines);
}
