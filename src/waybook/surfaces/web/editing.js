// Correcting, forgetting and reaffirming what memory holds. Each is confirmed first.

import { amended, go, here, href } from "./address.js";
import { call, viewer } from "./api.js";
import { h, openDialog } from "./dom.js";

const CORRECTABLE = new Set(["fact", "thought", "rule", "lesson"]);

/** `act` gives the address to show next, if that is another. Its error stays in the dialog, with the text. */
function confirm(title, content, word, act) {
  const mistake = h("p.caution", { role: "alert" });
  const submit = h("button.primary", word);
  const onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      const next = await act();
      dialog.close();
      go(next ?? amended({}));
    } catch (error) {
      mistake.textContent = [error.message, ...(error.candidates ?? [])].join(" ");
      submit.disabled = false;
    }
  };
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const dialog = openDialog(title, h("form", { onsubmit }, h("h2", title), content, mistake, h("div.actions", cancel, submit)));
}

const isShown = (id) => here().view === "tree" && here().params.get("id") === id;

async function correct(id, repo) {
  const old = await call("read_entry", { id, ...repo });
  const text = h("textarea", { "aria-label": "What holds now", rows: 6, required: true }, old.content);
  const sql = old.sql && h("textarea", { "aria-label": "SQL", rows: 4 }, old.sql);
  const about = old.about.filter((each) => !old.gone?.includes(each));
  const same = { about, supersedes: [id], expires: old.expires_at, personal: old.personal, ...repo };
  const { type, title, keywords, importance, certainty, metadata, always_on: always, scope } = old;
  const save = () =>
    type === "lesson"
      ? call("save_lesson", { ...same, text: text.value, scope, sql: sql?.value })
      : call("remember", { ...same, content: text.value, type, title, keywords, importance, certainty, metadata, always_on: always });
  confirm("Correct it", [text, sql, h("p.faint", "The old words are kept, and set aside.")], "Save", async () => {
    const saved = await save();
    return isShown(id) ? amended({ id: saved.id }) : null;
  });
}

const forget = (id, text) =>
  confirm("Forget it?", [h("p.text", text), h("p.faint", "It is deleted with its relations, and cannot be brought back.")], "Forget", async () => {
    await call("forget", { id });
    return isShown(id) ? href("memory") : null;
  });

const reaffirm = (id, text, repo) =>
  confirm("Does it hold for today's code?", h("p.text", text), "Reaffirm", async () => {
    await call("reaffirm_lesson", { id: [id], ...repo });
  });

/** Nothing for a viewer who may only read. `isStale` is for a lesson whose code has changed. */
export function editing({ id, type, repo }, text, isStale = false) {
  if (viewer.read_only || !type) return null;
  const own = repo ? { repo } : {};
  const button = (word, act) => h("button.more", { type: "button", onclick: act }, word);
  const failed = (error) => confirm("That did not work", h("p", error.message), "Reload", () => null);
  return h(
    "span.edits",
    isStale && button("Reaffirm", () => reaffirm(id, text, own)),
    CORRECTABLE.has(type) && button("Correct", () => correct(id, own).catch(failed)),
    type !== "wiki" && button("Forget", () => forget(id, text)),
  );
}
