// Where a view is scrolled to. Back returns to the same place, and "Show more" stays where it is.

import { amended } from "./address.js";
import { byId } from "./dom.js";

const places = new Map(); // by entry of the history
let latest = { subject: "", tops: [] };

const panes = () => [byId("view"), ...document.querySelectorAll("main :is(aside, .middle)")];

/** `arrive` may scroll a view that is new. */
export function restoreScroll(arrive) {
  const subject = amended({ limit: null, by: null });
  const known = places.get(history.state)?.tops ?? (subject === latest.subject ? latest.tops : null);
  byId("view").scrollTop = 0;
  arrive();
  if (known?.length) panes().forEach((pane, at) => (pane.scrollTop = known[at] ?? 0));
  history.replaceState(history.state ?? Math.random(), "");
  latest = { subject, tops: known ?? [] };
  places.set(history.state, latest);
}

export function setUpScrolling() {
  byId("view").addEventListener("scroll", () => (latest.tops = panes().map((pane) => pane.scrollTop)), true);
}
