// The bar at the top: search, the views, the repository, the namespace and the theme.

import { amended, go, here, href } from "./address.js";
import { call } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { entityHref, setShared } from "./parts.js";
import { suggest } from "./suggestions.js";

const MEMORY_VIEWS = new Set(["memory", "lessons", "tree", "wikis", "wiki"]);

let repos = [];

/** The list is empty until the first index ends, and is asked for until then. */
export async function loadRepos(signal) {
  if (!repos.length) ({ repos } = await call("list_repos", {}, signal));
  setShared(repos.length > 1);
  return repos;
}

export function updateBar() {
  const { view, params } = here();
  const section = MEMORY_VIEWS.has(view) ? "memory" : view;
  for (const link of document.querySelectorAll("#bar [data-view]")) {
    const target = link.dataset.view;
    link.href = href(target, target === "graph" && view === "entity" ? { id: params.get("id") } : {});
    link.ariaCurrent = target === section && link.closest("nav") ? "page" : null;
  }
  const chooser = byId("repo");
  const names = new Set([...repos.map((repo) => repo.name), ...params.getAll("repo")]);
  chooser.parentElement.hidden = names.size < 2;
  if (chooser.length !== names.size + 1) {
    fill(chooser, h("option", { value: "" }, "All"), [...names].map((name) => h("option", { value: name }, name)));
  }
  chooser.value = params.get("repo") ?? "";
  if (document.activeElement !== byId("namespace")) byId("namespace").value = params.get("ns") ?? "";
}

function setUpTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const apply = () => {
    root.dataset.theme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
    dispatchEvent(new Event("theme"));
  };
  byId("theme").addEventListener("click", () => {
    const wantsDark = root.dataset.theme !== "dark";
    if (wantsDark === system.matches) localStorage.removeItem("theme");
    else localStorage.setItem("theme", wantsDark ? "dark" : "light");
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}

export function setUpBar() {
  const input = byId("search");
  const leaveFor = (address) => {
    input.value = "";
    byId("view").focus();
    go(address);
  };
  const listAll = (q) => leaveFor(href("search", { q }));
  suggest(input, (entity) => leaveFor(entityHref(entity, here().view === "graph" ? "graph" : "entity")), listAll);
  byId("finder").addEventListener("submit", (event) => {
    event.preventDefault();
    if (input.value.trim()) listAll(input.value);
  });
  byId("repo").addEventListener("change", ({ target }) => {
    const namesCode = ["entity", "graph", "path"].includes(here().view);
    go(namesCode ? href("overview", { repo: target.value }) : amended({ repo: target.value }));
  });
  byId("namespace").addEventListener("change", ({ target }) => go(amended({ ns: target.value.trim() })));
  setUpTheme();
}
