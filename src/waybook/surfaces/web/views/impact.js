// What a diff can break, and the tests to run.

import { go, href } from "../address.js";
import { h } from "../dom.js";
import { card, setAsideCard } from "../entries.js";
import { codeLink, completeness, empty, entityRow, form, leftOut, longList, orMistake, section } from "../parts.js";

const MOST = 20_000;

function list(title, items, rowOf, textOf = (each) => each.id ?? each) {
  return section(title, items.length, items.length ? longList(items, rowOf, 12, textOf) : empty("None."));
}

function answer(found) {
  if (!found.changed.length && !found.other_files.length) return empty("Nothing has changed.");
  const changed = (each) =>
    each.change === "deleted"
      ? h("p", h("s", each.qualified_name), " ", h("span.tag.caution", "deleted"))
      : entityRow(each, { extra: h("span.tag", each.change) });
  const affected = (each) => entityRow(each, { extra: h("span.total", { title: "Confidence" }, each.confidence.toFixed(2)) });
  const unserved = (each) => h("p.caution", codeLink(each.caller), ` requests ${each.served_by}, which is gone.`);
  return [
    found.unserved.map(unserved),
    h(
      "div.halves",
      list("Changed", found.changed, changed),
      list("Tests to run", found.test_files, (file) => h("p", codeLink(file))),
      list("Affected", found.affected, affected),
      found.other_files.length > 0 && list("Changed, but not indexed", found.other_files, (file) => h("p", file)),
    ),
    leftOut(found.truncated),
    completeness(found.caveats),
    found.lessons.length > 0 && section("Lessons", found.lessons.length, found.lessons.map((each) => card(each))),
    found.will_set_aside?.length > 0 && section("Lessons that it sets aside", found.will_set_aside.length, found.will_set_aside.map(setAsideCard)),
  ];
}

export async function impact(visit) {
  const { diff, id } = Object.fromEntries(visit.params);
  const field = (name, text, value, placeholder) => h("label.field", text, h("input", { id: `impact-${name}`, name, value, placeholder }));
  const asked = id ? { ids: [id], diff } : { diff: diff || "HEAD" };
  visit.title = "Impact";
  return h(
    "div.sheet.wide",
    form(
      (given) => go(href("impact", given)),
      field("diff", "Changes since", diff, "HEAD, main, or main...topic"),
      field("id", "Or a name", id, "Store.save"),
      h("button.primary", "Show"),
    ),
    await orMistake(visit.ask("code_impact", { ...asked, limit: MOST }).then(answer)),
  );
}
