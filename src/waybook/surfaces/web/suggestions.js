// Search as you type: a list of entities under an input.

import { call, pause } from "./api.js";
import { fill, h } from "./dom.js";
import { count, kind, label, place, placeOf } from "./parts.js";

const TYPING_MS = 70;
const SHOWN = 12;

/** With `listAll`, Enter takes the best match; without it, Enter keeps what was typed unless one is chosen. */
export function suggest(input, pick, listAll = null) {
  const list = h("div.suggestions", { id: `${input.id}-list`, role: "listbox", tabindex: -1, hidden: true });
  let request = null;
  let options = [];
  let chosen = -1;
  let isCurrent = false; // whether the options are those of the text as it is now
  let enterWaits = false;

  function choose(at) {
    chosen = at;
    options.forEach((option, index) => (option.ariaSelected = String(index === at)));
    input.setAttribute("aria-activedescendant", options[at]?.id ?? "");
    options[at]?.scrollIntoView({ block: "nearest" });
  }

  function open(rows, note) {
    options = rows;
    options.forEach((option, at) => (option.id = `${list.id}-${at}`));
    fill(list, rows, note && h("p.faint", note)).hidden = !rows.length && !note;
    input.ariaExpanded = String(!list.hidden);
    choose(listAll && rows.length ? 0 : -1);
  }

  function close() {
    request?.abort();
    isCurrent = enterWaits = false;
    open([]);
  }

  const option = (act, ...cells) => h("div", { role: "option", onclick: () => (close(), act()) }, cells);

  async function find(q, signal, tries = 0) {
    try {
      const found = await call("code_search", { q, limit: SHOWN }, signal);
      const rows = found.entities.map((entity) =>
        option(
          () => pick(entity),
          kind(entity.type),
          label(entity.id),
          place(found.repos && `${entity.repo} · `, placeOf(entity)),
        ),
      );
      const all = count(rows.length + (found.truncated ?? 0), "result");
      if (listAll && rows.length) rows.push(option(() => listAll(q), h("span.all", `List ${all}`)));
      open(rows, rows.length ? found.stale && "Changed files are still being indexed." : "Nothing matches.");
      isCurrent = true;
      if (enterWaits) options[0]?.click();
    } catch (error) {
      if (signal.aborted) return;
      open([], error.message);
      if (error.code === "unavailable") setTimeout(() => signal.aborted || find(q, signal, tries + 1), pause(error, tries));
    }
    enterWaits = false;
  }

  function onInput() {
    if (!input.value.trim()) return close();
    request?.abort();
    isCurrent = enterWaits = false;
    const { signal } = (request = new AbortController());
    setTimeout(() => signal.aborted || find(input.value, signal), TYPING_MS);
  }

  function onKey(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && options.length) choose(((step < 0 ? Math.max(chosen, 0) : chosen) + step + options.length) % options.length);
    else if (step) onInput();
    else if (event.key === "Escape" && !list.hidden) close();
    else if (event.key === "Enter" && isCurrent && options[chosen]) options[chosen].click();
    else if (event.key === "Enter" && listAll && !isCurrent && input.value.trim()) {
      onInput();
      enterWaits = true;
    } else {
      if (event.key === "Enter" || event.key === "Escape") close();
      return;
    }
    event.preventDefault();
  }

  Object.assign(input, { role: "combobox", autocomplete: "off", spellcheck: false, ariaAutoComplete: "list" });
  input.ariaExpanded = "false";
  input.setAttribute("aria-controls", list.id);
  input.addEventListener("input", onInput);
  input.addEventListener("keydown", onKey);
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the input keeps the focus
  input.after(list);
}
