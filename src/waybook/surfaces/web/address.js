// The page's state is its URL: `#/view?name=value`. The repository, the namespace and the scope go along with every link.

export function here() {
  const [, view, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash);
  return { view: view || "overview", params: new URLSearchParams(query) };
}

/** A list gives its name once for each item. An empty value is left out. */
export function href(view, values = {}) {
  const { params } = here();
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...values, ...carried(params, values) })) {
    for (const each of [value].flat()) if (each) query.append(name, each);
  }
  const text = String(query).replace(/%2F|%3A/g, decodeURIComponent);
  return `#/${view}${text && "?"}${text}`;
}

function carried(params, values) {
  return Object.fromEntries(["repo", "ns", "scope", "database"].map((name) => [name, values[name] ?? params.get(name)]));
}

/** This view, with some values changed. */
export function amended(values) {
  const { view, params } = here();
  return href(view, { ...Object.fromEntries([...params.keys()].map((name) => [name, params.getAll(name)])), ...values });
}

export function go(address) {
  if (new URL(address, location).href === location.href) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}
