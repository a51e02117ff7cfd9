// Shows the view that the URL names. Leaving a view aborts its calls, so a late answer changes nothing.

import { here } from "./address.js";
import { call, Failure, loadViewer, pause } from "./api.js";
import { loadRepos, setUpBar, updateBar } from "./bar.js";
import { byId, fill, h } from "./dom.js";
import { enter } from "./kept.js";
import { focusView, setUpKeys } from "./keys.js";
import { problem } from "./problems.js";
import { restoreScroll, setUpScrolling } from "./scrolling.js";
import { data, route, routes } from "./views/application.js";
import { entity } from "./views/entity.js";
import { impact } from "./views/impact.js";
import { lessons, memory, review, tree } from "./views/memory.js";
import { overview, repositories } from "./views/overview.js";
import { path } from "./views/path.js";
import { ask } from "./views/question.js";
import { search } from "./views/search.js";
import { wiki, wikis } from "./views/wikis.js";

const graph = async (visit) => (await import("./views/graph.js")).graph(visit); // its library is large
const services = async (visit) => (await import("./views/services.js")).services(visit);
const VIEWS = new Map(Object.entries({
  overview, search, routes, route, services, data, ask, entity, graph, path, impact, memory, lessons, review, tree, wikis, wiki,
}));
const NEED_ONE_REPO = new Set(["overview", "entity", "graph", "path", "route", "ask", "impact", "review"]);

/** One showing of a view. A view may set `title`, and `shown` to run once it is on the page. */
class Visit {
  #stop = new AbortController();
  #notices = new Map();
  signal = this.#stop.signal;
  params = here().params;
  title = "";
  shown = null;

  ask = async (tool, values) => {
    const result = await call(tool, values, this.signal);
    if (result.stale) this.#notices.set("Changed files are still being indexed; this is the last whole graph.", "caution");
    if (result.warning) this.#notices.set(result.warning, "caution");
    // A status has a commit even if the graph has moved on with the files.
    if (result.commit && tool !== "status") this.#notices.set(`As of commit ${result.commit.slice(0, 12)}`, "faint");
    this.showNotices();
    return result;
  };

  showNotices() {
    const notices = [...this.#notices].map(([text, tone]) => h(`p.${tone}`, text));
    const old = byId("notices");
    if (old.textContent !== [...this.#notices.keys()].join("")) fill(old, notices);
  }

  end() {
    this.#stop.abort();
  }
}

let current = null;

async function contentOf(view, visit) {
  if (!VIEWS.has(view)) throw new Failure({ code: "not_found", message: `There is no view named “${view}”.` });
  await loadViewer(visit.signal); // alone, so that the token is asked for once
  const repos = await loadRepos(visit.signal);
  const mustChoose = repos.length > 1 && !visit.params.get("repo") && NEED_ONE_REPO.has(view);
  return mustChoose ? repositories(repos) : VIEWS.get(view)(visit);
}

async function show(tries = 0) {
  current?.end();
  enter();
  for (const dialog of document.querySelectorAll("dialog.editing")) dialog.close();
  const visit = (current = new Visit());
  const main = byId("view");
  main.ariaBusy = "true";
  updateBar(!tries);
  let content;
  try {
    content = await contentOf(here().view, visit);
  } catch (error) {
    if (visit.signal.aborted) return;
    if (!(error instanceof Failure)) reportError(error);
    if (error.code === "unavailable") setTimeout(() => visit.signal.aborted || show(tries + 1), pause(error, tries));
    content = h("div.sheet", problem(error, "id"));
  }
  if (visit.signal.aborted) return;
  const focused = document.activeElement;
  fill(main, content);
  document.title = visit.title ? `${visit.title} · waybook` : "waybook";
  visit.showNotices();
  updateBar();
  if (!focused.matches("#bar input, #bar select")) {
    focusView();
    if (!document.querySelector("[data-start]")) byId(focused.id || "view")?.focus({ preventScroll: true });
  }
  restoreScroll(() => visit.shown?.());
  main.ariaBusy = "false";
}

addEventListener("hashchange", () => show());
setUpBar();
setUpKeys();
setUpScrolling();
show();
