// Calling operations, and asking for the token when the server wants one.

import { here } from "./address.js";
import { byId } from "./dom.js";

const WITHOUT_REPO = new Set(["list_repos", "search_sql", "list_wikis", "forget"]);
const WITHOUT_NAMESPACE = new Set([
  "list_repos", "status", "code_search", "code_overview", "code_important", "code_stats", "read_source", "code_routes",
]);

export class Failure extends Error {
  constructor({ code, message, candidates = [] }) {
    super(message);
    Object.assign(this, { code, candidates });
  }
}

/** How long to wait after `unavailable`. An index's progress is cheap to ask for; a query that ran out of time is not. */
export const pause = (error, tries) => (/\bindex/.test(error.message) ? 1000 : Math.min(1000 * 2 ** tries, 60_000));

let asking = null;

/** Whether a token was given. All the calls that wait share one dialog. */
function askForToken(wasRefused) {
  asking ??= new Promise((resolve) => {
    const dialog = byId("sign-in");
    byId("sign-in-why").textContent = wasRefused
      ? "That token was refused. Try another."
      : "Enter its WAYBOOK_TOKEN. It is kept until this tab closes.";
    dialog.returnValue = "";
    dialog.onclose = () => {
      if (dialog.returnValue) sessionStorage.setItem("token", byId("token").value.trim());
      byId("token").value = "";
      asking = null;
      resolve(Boolean(dialog.returnValue));
    };
    dialog.showModal();
  });
  return asking;
}

async function post(path, body, token, signal) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  try {
    const response = await fetch(`api/v1/${path}`, { method: "POST", headers, body, signal });
    return { status: response.status, result: await response.json().catch(() => null) };
  } catch {
    throw new Failure({ code: "unavailable", message: "The server does not answer. Is `waybook serve` running?" });
  } finally {
    signal?.throwIfAborted();
  }
}

/** Whether the token may only read, the configured scope, and the namespaces that hold something. */
export const viewer = { read_only: true, scope: {}, namespaces: [] };

export async function loadViewer(signal) {
  Object.assign(viewer, await answerOf("viewer", "{}", signal));
}

/** Runs in the URL's repository and namespace, unless `values` has others. Empty values are left out. */
export async function call(tool, values = {}, signal = undefined) {
  const { params } = here();
  const all = {
    repo: WITHOUT_REPO.has(tool) ? null : params.get("repo"),
    namespace: WITHOUT_NAMESPACE.has(tool) ? null : params.get("ns"),
    ...values,
  };
  const body = JSON.stringify(Object.fromEntries(Object.entries(all).filter(([, value]) => (value ?? "") !== "")));
  return answerOf(`tools/${tool}`, body, signal);
}

async function answerOf(path, body, signal) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const { status, result } = await post(path, body, token, signal);
    if (status === 200 && result) return result;
    if (status !== 401) {
      const code = status >= 502 ? "unavailable" : "failed";
      throw new Failure(result?.error ?? { code, message: `The server answered with status ${status}.` });
    }
    if (token === sessionStorage.getItem("token") && !(await askForToken(Boolean(token)))) {
      throw new Failure({ code: "unauthorized", message: "This server answers only with its token." });
    }
  }
}
