// Keys that work in every view.

import { byId } from "./dom.js";

export function focusView() {
  (document.querySelector("[data-start]") ?? byId("view")).focus({ preventScroll: true });
}

function onKey(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || byId("sign-in").open) return;
  const isTyping = event.target.matches("input:not([type=checkbox]), select");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const list = event.target.id === "view" ? event.target.querySelector(".sheet") : event.target.closest("aside, .sheet");
  if (event.key === "/" && !isTyping) {
    byId("search").focus();
    byId("search").select();
  } else if (event.key === "Escape") {
    focusView();
  } else if (step && list && !event.target.matches("select")) {
    const stops = [...list.querySelectorAll("[data-stop]")].filter((stop) => stop.checkVisibility());
    const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const beyond = stops.filter((stop) => event.target.compareDocumentPosition(stop) & side);
    if (!beyond.length) return;
    beyond.at(step > 0 ? 0 : -1).focus();
  } else {
    return;
  }
  event.preventDefault();
}

export function setUpKeys() {
  addEventListener("keydown", onKey);
}
