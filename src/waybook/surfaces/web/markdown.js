// Markdown as elements. Only marked's lexer is used: HTML stays text, and an image is a link, never a request.

import { h } from "./dom.js";
import { Lexer } from "./vendor/marked-18.4.2.js";

const CHARACTERS = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0" };

const character = (all, name) => (/^#\d{2,3}$/.test(name) ? String.fromCharCode(name.slice(1)) : Object.hasOwn(CHARACTERS, name) ? CHARACTERS[name] : all);
const unescaped = (text) => text.replace(/&(#?\w+);/g, character);

function link(address, label) {
  const isWeb = /^(https?:\/\/|mailto:)/i.test(address);
  return isWeb ? h("a", { href: address, rel: "noopener noreferrer", target: "_blank", title: address }, label) : label;
}

/** `enrich` turns each run of plain text into text and elements. */
export function markdown(text, enrich) {
  const all = (tokens) => tokens.map(element);
  const cells = (tag, row) => h("tr", row.map((cell) => h(tag, all(cell.tokens))));

  function element(token) {
    switch (token.type) {
      case "space": case "def": return null;
      case "hr": case "br": return h(token.type);
      case "strong": case "em": case "del": case "blockquote": return h(token.type, all(token.tokens));
      case "paragraph": return h("p", all(token.tokens));
      case "heading": return h(`h${Math.min(token.depth + 1, 6)}`, all(token.tokens));
      case "code": return h("pre", h("code", token.text));
      case "codespan": return h("code", token.text);
      case "escape": return token.text;
      case "list": return h(token.ordered ? "ol" : "ul", { start: token.ordered && token.start }, all(token.items));
      case "list_item": return h("li", all(token.tokens));
      case "table": return h("table", cells("th", token.header), token.rows.map((row) => cells("td", row)));
      case "link": return link(token.href, all(token.tokens));
      case "image": return link(token.href, token.text || token.href);
      case "text": return token.tokens ? all(token.tokens) : enrich(unescaped(token.text));
      default: return token.block ? h("p.text", enrich(token.raw)) : token.raw;
    }
  }

  // Without this, the underscores in `[[__init__]]` would be emphasis.
  const guarded = text.replace(/(`+)[^`]*\1|\[\[[^[\]\n]+\]\]/g, (found, ticks) => (ticks ? found : found.replace(/[_*~\\<&]/g, (sign) => `&#${sign.charCodeAt(0)};`)));
  return h("div.prose", all(Lexer.lex(guarded)));
}
