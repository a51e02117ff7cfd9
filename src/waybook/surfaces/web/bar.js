// The bar at the top: search, the views, the repository, the namespace and the theme.

import { amended, go, here, href } from "./address.js";
import { call, viewer } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { entityHref, setShared } from "./parts.js";
import { suggest } from "./suggestions.js";

const SECTIONS = {
  lessons: "memory", review: "memory", tree: "memory", wikis: "memory", wiki: "memory", route: "routes", services: "routes", data: "routes",
};

let repos = [];

/** The list is empty until the first index ends, and is asked for until then. */
export async function loadRepos(signal) {
  if (!repos.length) ({ repos } = await call("list_repos", {}, signal));
  setShared(repos.length > 1);
  return repos;
}

/** On arriving at an address, the namespace is shown even in a field that has the focus. */
export function updateBar(isArriving = false) {
  const { view, params } = here();
  const section = SECTIONS[view] ?? view;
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
  fill(byId("namespaces"), viewer.namespaces.map((name) => h("option", { value: name })));
  if (isArriving || document.activeElement !== byId("namespace")) byId("namespace").value = params.get("ns") ?? "";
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

/** A click on a link ends the typing too. The view must not change under it, so the link takes the namespace along. */
function setUpNamespace() {
  const field = byId("namespace");
  let isLeavingByLink = false;
  const onPress = ({ target }) => {
    const link = document.activeElement === field && target.closest('a[href^="#/"]');
    isLeavingByLink = Boolean(link);
    if (!link) return;
    const [view, query] = link.hash.slice(2).split(/\?(.*)/s);
    const params = new URLSearchParams(query);
    link.href = href(view, { ...Object.fromEntries([...params.keys()].map((name) => [name, params.getAll(name)])), ns: field.value.trim() });
  };
  addEventListener("pointerdown", onPress, true);
  field.addEventListener("focus", () => (isLeavingByLink = false));
  field.addEventListener("change", () => isLeavingByLink || go(amended({ ns: field.value.trim() })));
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
    const namesCode = ["entity", "graph", "path", "route"].includes(here().view);
    go(namesCode ? href("overview", { repo: target.value }) : amended({ repo: target.value }));
  });
  setUpNamespace();
  setUpTheme();
}
