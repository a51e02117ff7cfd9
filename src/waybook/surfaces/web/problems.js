// An error, with the ways on from it.

import { amended, go, here, href } from "./address.js";
import { h } from "./dom.js";
import { fileOf, label, place, withCode } from "./parts.js";

const TITLES = {
  ambiguous: "Which one?",
  not_found: "Not found",
  unavailable: "Waiting for the server",
  unauthorized: "A token is needed",
};

/** Choosing a candidate puts it in the URL's `parameter`. */
export function problem({ code, message, candidates = [] }, parameter) {
  const isRepo = /^(No repository|There are several repositories)/.test(message);
  const choice = (id) =>
    h(
      "a.row",
      { href: amended({ [isRepo ? "repo" : parameter]: id }), "data-stop": true },
      label(id),
      place(fileOf(id)),
    );
  return h(
    "div.problem",
    { role: code === "unavailable" ? "status" : "alert" },
    h("h1", TITLES[code] ?? "That did not work"),
    h("p", withCode(message)),
    code === "unavailable" && h("p.faint", "This page tries again by itself."),
    code === "unauthorized" && h("button.primary", { onclick: () => go(amended({})) }, "Enter the token"),
    h("div.rows", candidates.map(choice)),
    /first \d+ are listed/.test(message) && h("a", { href: href("search", { q: here().params.get(parameter), limit: 500 }), "data-stop": true }, "Search for the rest"),
  );
}
