// Where a view is scrolled to. Back returns to the same place, and "Show more" stays where it is.

import { amended } from "./address.js";
import { byId } from "./dom.js";
import { keeper, kept } from "./kept.js";

let latest = { subject: "", tops: [], keep: () => {} };

const panes = () => [byId("view"), ...document.querySelectorAll("main :is(aside, .middle)")];

/** `arrive` may scroll a view that is new. */
export function restoreScroll(arrive) {
  const subject = amended({ limit: null, by: null });
  const known = kept("tops") ?? (subject === latest.subject ? latest.tops : null);
  byId("view").scrollTop = 0;
  arrive();
  if (known?.length) panes().forEach((pane, at) => (pane.scrollTop = known[at] ?? 0));
  latest = { subject, tops: known ?? [], keep: keeper("tops") };
}

export function setUpScrolling() {
  byId("view").addEventListener("scroll", () => latest.keep((latest.tops = panes().map((pane) => pane.scrollTop))), true);
}
