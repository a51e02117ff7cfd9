// Building elements. A string always becomes a text node, so data can never turn into markup.

/** `h("a.name", {href}, "text")`. Children nest freely; null, false and "" are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false && child !== "") element.append(child);
  }
  return element;
}

/** Shows a modal dialog, which leaves the page when it is closed. */
export function openDialog(label, content) {
  const dialog = h("dialog.editing", { "aria-label": label, onclose: () => dialog.remove() }, content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export const byId = (id) => document.getElementById(id);

export const joined = (items, separator) => items.flatMap((item, at) => (at ? [separator, item] : [item]));
