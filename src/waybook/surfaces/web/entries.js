// Cards for what memory holds: entries, lessons, and what is set aside.

import { href } from "./address.js";
import { h, joined } from "./dom.js";
import { editing } from "./editing.js";
import { markdown } from "./markdown.js";
import { codeLink, day, withCode } from "./parts.js";

const EXCERPT = 600;

const excerpt = (text) => (text.length > EXCERPT ? `${text.slice(0, EXCERPT)}…` : text);

const treeLink = (id, text) => h("a", { href: href("tree", { id }), "data-stop": true }, text);

/** Code in another repository than the one that was asked is named `ID in REPO`. */
const withoutRepo = (name, repo) => (repo && name.endsWith(` in ${repo}`) ? name.slice(0, -repo.length - 4) : name);

const TONES = { "+": "added", "-": "removed", "@": "faint" };

const changes = (diff) => h("pre.diff", diff.split("\n").map((line) => h(TONES[line[0]] ? `div.${TONES[line[0]]}` : "div", line || " ")));

/** An entry or a lesson. Unless `isWhole`, a long one is cut; its link leads to all of it. */
export function card(entry, isWhole = false) {
  const { id, type = "lesson", about = [], keywords = [], contradictions = [], scope = {} } = entry;
  const text = entry.content ?? entry.text;
  return h(
    "article.card",
    entry.title && h("h3", entry.title),
    type === "wiki" ? markdown(excerpt(text), (run) => run.replace(/ ?\[\[[^[\]\n]+\]\]/g, "")) : h("p.text", isWhole ? text : excerpt(text)),
    entry.sql && h("pre", entry.sql),
    entry.set_aside && h("p.reason", h("strong", "Set aside: "), withCode(entry.set_aside)),
    entry.set_aside && entry.diff && changes(entry.diff),
    entry.outdated && h("p.caution", `Outdated: ${entry.outdated}`),
    entry.gone && h("p.caution", `About code that is gone, or was both moved and changed: ${entry.gone.join(", ")}`),
    contradictions.map((other) => h("p.caution", "Contradicted by: ", treeLink(other.id, excerpt(other.content)))),
    h(
      "footer",
      h("span.tag", entry.kind ? `${entry.kind} ${type}` : type),
      Boolean(entry.superseded) && h("span.tag.caution", "superseded"),
      about.length > 0 && h("span", "about ", joined(about.map((each) => (entry.gone?.includes(each) ? h("s", { title: "This code is gone" }, each) : codeLink(withoutRepo(each, entry.repo), entry.repo))), ", ")),
      Object.entries(scope).map(([field, value]) => h("code", `${field}=${value}`)),
      keywords.map((word) => h("a", { href: href("memory", { q: word }) }, `#${word}`)),
      entry.depth > 0 && h("span", "related to ", h("a", { href: href("tree", { id: entry.seed_id }) }, "a match")),
      isWhole && h("code.id", { title: "Its id" }, id),
      h("span.when", { title: entry.created_at }, entry.created_at && day(entry.created_at)),
      editing({ id, type, repo: entry.repo }, excerpt(text), Boolean(entry.set_aside && entry.diff)),
      !isWhole && (type === "wiki" ? h("a", { href: href("wiki", { id }), "data-stop": true }, "Read") : treeLink(id, "Tree")),
    ),
  );
}

/** Whether it is a lesson that waits for a person to say if it still holds. */
export const awaitsReview = ({ about }) => about?.length > 0;

export function setAsideCard(entry) {
  const { id, text, reason, diff, changed_by: by, note, about = [], repo } = entry;
  return h(
    "article.card.aside",
    h(
      diff ? "div.halves" : "div",
      h(
        "div",
        h("p.text", excerpt(text)),
        about.length > 0 && h("p.faint", "About ", joined(about.map((each) => codeLink(each, repo)), ", ")),
        by && h("p", "Changed by ", by.commit && [h("code", by.commit.slice(0, 10)), ` (${by.date}) `], by.subject),
        note && h("p", withCode(note)),
      ),
      diff && changes(diff),
    ),
    h(
      "footer",
      h("span.reason", h("strong", "Set aside: "), withCode(reason)),
      awaitsReview(entry) && editing({ id, type: "lesson", repo }, excerpt(text), true),
      !entry.isForgotten && treeLink(id, "Tree"),
    ),
  );
}
