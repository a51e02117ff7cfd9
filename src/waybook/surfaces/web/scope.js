// The scope that the URL names, and what it changes about which lessons apply.

import { Failure } from "./api.js";

const FIELD = /([^\s,=:]+)\s*[=:]\s*(.+?)\s*(?:,\s*|\s(?=[^\s,=:]+\s*[=:])|$)/gy;

/** `db=shop, contract=v2`; a colon or a blank will do too. */
export function scopeIn(params) {
  const text = (params.get("scope") ?? "").trim();
  const fields = [...text.matchAll(FIELD)];
  if (fields.map(([whole]) => whole).join("") !== text) {
    throw new Failure({ code: "invalid", message: `The scope “${text}” needs a field for each value, as in db=shop.` });
  }
  return Object.fromEntries(fields.map(([, field, value]) => [field, value]));
}

/** By id, the lessons that apply in the URL's scope, and the others. Null if it names no scope. */
export async function lessonsInScope(visit) {
  const values = { scope: scopeIn(visit.params), database: visit.params.get("database"), limit: 1000 };
  if (!Object.keys(values.scope).length && !values.database) return null;
  const { lessons, set_aside: aside } = await visit.ask("recall_lessons", values);
  return new Map([...lessons, ...aside].map((each) => [each.id, each]));
}
