// The pieces that views are made of: names, places, tiers and long lists.

import { href } from "./address.js";
import { fill, h } from "./dom.js";
import { keeper, kept } from "./kept.js";

const ID = /^(?:(.*?\.[\w+]+|[^:]+):(?!:))?(.+?)((?<!operator)(?<=[^.:\s])\([^.]*(?:\.\.\.)?\)(?: const)?(?:#\d+)?)?$/s;
const KIND_LETTERS = { function: "ƒ", method: "m", macro: "#", section: "§", file: "≡", variable: "v" };
const TEST = /(^|[/_.])(tests?|spec)\d*[/_.]|[a-z]Tests?\./;
const FILTER_FROM = 20;
const PAGE = 100;
const FIRST_PLACES = 3;

/** Whether the callers are all that there are; if not, each reason, linked to its place. */
export function completeness(caveats) {
  if (!caveats) return null;
  if (!caveats.length) return h("p.faint.complete", "Complete: waybook knows of no other way in.");
  const link = ({ file_path: file, line }) => {
    const text = `${file.split("/").at(-1) || file}${line ? `:${line}` : ""}`;
    return [" ", file.endsWith("/") ? text : h("a", { href: href("entity", { id: file, line }), "data-stop": true }, text)];
  };
  const row = (message) => {
    const places = caveats.filter((each) => each.message === message && each.file_path).map(link);
    const rest = places.slice(FIRST_PLACES);
    return h("li", message, places.slice(0, FIRST_PLACES), rest.length > 0 && h("details", h("summary", `${rest.length} more`), rest));
  };
  const messages = new Set(caveats.map((each) => each.message));
  return h("div.caveats", h("strong", "Incomplete"), h("ul", [...messages].map(row)));
}

export const TIERS = {
  EXTRACTED: ["sure", "Bound by scope, an import or a declared type"],
  INFERRED: ["inferred", "A virtual call, a callback or an inferred type"],
  AMBIGUOUS: ["guess", "A guess by name; check it in the source"],
};

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;

/** In the reader's own time zone. */
export const day = (time) => new Date(time).toLocaleDateString("sv");

/** The name in an id, without its file or parameters. A file's is its path. */
export const nameOf = (id) => ID.exec(id)?.[2] ?? id;
const parametersOf = (id) => ID.exec(id)?.[3] ?? "";
export const fileOf = (id) => ID.exec(id)?.[1] ?? "";
export const placeOf = (entity) => (entity.type === "file" ? "" : `${entity.file_path}:${entity.line_start}`);

/** `["Store.", "save"]`, or a file's folder and name. */
export function ownerAndName(id) {
  const name = nameOf(id);
  const cut = (fileOf(id) ? /^.*(::|\.(?=\D)| > )/s : /^.*\//s).exec(name)?.[0].length ?? 0;
  return [name.slice(0, cut), name.slice(cut)];
}

/** In a narrow place the parameters give way first, and then the owner. */
export function label(id) {
  const [owner, own] = ownerAndName(id);
  return h("span.label", h("span.owner", owner), h("span.own", own), h("span.parameters", parametersOf(id)));
}

/** Keeps the order, but for tests and then guesses, which would else crowd out what a reader is after. */
export function mainFirst(pairs) {
  const rank = ({ edge, entity }) => (edge.confidence_tier === "AMBIGUOUS" ? 2 : Number(TEST.test(entity.file_path)));
  return pairs.toSorted((a, b) => rank(a) - rank(b));
}

let isShared = false;

/** Links name their repository only where there are several. */
export function setShared(value) {
  isShared = value;
}

export const entityHref = ({ id, repo }, view = "entity", line = null) =>
  href(view, { id, line, repo: isShared ? repo : null });

export const kind = (type) =>
  h("span.kind", { "data-kind": type, title: type, role: "img", "aria-label": type }, KIND_LETTERS[type] ?? type[0].toUpperCase());

export const codeLink = (id, repo) =>
  h("a.name", { href: href("entity", { id, repo: isShared && typeof repo === "string" ? repo || null : null }), title: id }, nameOf(id));

export const stroke = (tier) => h("span.stroke", { "data-tier": tier, title: TIERS[tier][1] });

export const legend = () =>
  h("div.legend", Object.entries(TIERS).map(([tier, [word, meaning]]) => h("span", { title: meaning }, stroke(tier), word)));

/** What an edge rests on; nothing for a plain, sure one. */
export function trust({ via, confidence_tier: tier, confidence_score: score }) {
  if (tier === "EXTRACTED") return null;
  const word = tier === "AMBIGUOUS" || !via || via === "direct" ? TIERS[tier][0] : via;
  return h("span.trust", { "data-tier": tier, title: TIERS[tier][1] }, `${word} ${score}`);
}

/** A long place loses its start, since the file's name says most. */
export const place = (...text) => h("span.place", h("bdi", text));

export const entityRow = (entity, { address = entityHref(entity), where = placeOf(entity), extra = null } = {}) =>
  h(
    "a.row",
    { href: address, title: entity.id, "data-stop": true },
    kind(entity.type),
    label(entity.id),
    place(where),
    extra,
  );

export const section = (title, total, ...content) =>
  h("section", h("h2", title, total != null && h("span.total", number(total))), content);

/** Messages put commands and settings in backticks. */
export const withCode = (message) => message.split(/`([^`]+)`/).map((text, at) => (at % 2 ? h("code", text) : text));

export const empty = (...text) => h("p.empty", text);

export const leftOut = (total, address = null) =>
  total > 0 && h("p.left-out", `${number(total)} more left out. `, address && h("a", { href: address }, "Show more"));

/** Shows the `first` items, and more on request. With `textOf`, a long list gets a filter. */
export function longList(items, rowOf, first, textOf = null) {
  const rows = h("div.rows");
  const name = `list of ${items.length} from ${JSON.stringify(items[0])?.slice(0, 200)}`;
  const keep = keeper(name);
  // A button for one or two would save no room.
  let { shown, filter } = kept(name) ?? { shown: items.length > first + 2 ? first : items.length, filter: "" };

  function draw() {
    const words = filter.toLowerCase().split(/\s+/);
    const fits = (text) => words.every((word) => (/^-./.test(word) ? !text.includes(word.slice(1)) : text.includes(word)));
    const matching = filter ? items.filter((item) => fits(textOf(item).toLowerCase())) : items;
    const rest = matching.length - shown;
    const text = rest > PAGE ? `Show ${PAGE} more of ${number(rest)}` : `Show ${rest} more`;
    const more = rest > 0 && h("button.more", { type: "button", "data-stop": true, onclick: showMore }, text);
    fill(rows, matching.slice(0, shown).map((item) => rowOf(item)), more, !matching.length && empty("Nothing matches."));
  }

  function showMore() {
    const next = shown;
    shown += PAGE;
    keep({ shown, filter });
    draw();
    rows.children[next].focus({ preventScroll: true });
  }

  function narrow({ target }) {
    filter = target.value;
    keep({ shown, filter });
    draw();
  }

  draw();
  const hint = "Filter; -test leaves out “test”";
  const hasFilter = textOf && items.length > Math.max(first, FILTER_FROM);
  return [hasFilter && h("input.filter", { value: filter, placeholder: hint, "aria-label": "Filter", "data-stop": true, oninput: narrow }), rows];
}

/** A mistake in a form is shown under it, so that it can be mended. */
export const orMistake = (answer) =>
  answer.catch((error) => {
    if (!["invalid", "not_found", "too_large", "ambiguous"].includes(error.code)) throw error;
    return h("p.caution", { role: "alert" }, error.message, " ", error.candidates.join(", "));
  });

/** A form whose named fields are given to `submit`. */
export function form(submit, ...fields) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.target)));
  };
  return h("form.fields", { onsubmit }, fields);
}

export const tabs = (title, items) =>
  h("nav.tabs", { "aria-label": title }, items.map(([text, address, isCurrent]) =>
    h("a", { href: address, "aria-current": isCurrent && "page" }, text)));
