// What the graph view shows: callers branching to the left of the root, and callees to the right.

import { mainFirst } from "../parts.js";

export const LEFT = -1;
export const RIGHT = 1;
export const FIRST = 12; // neighbours at a time, so that a hub stays readable

const ROW = 32;
const GUTTER = 84;

export const keyOf = (side, id) => `${side === LEFT ? "<" : ">"}${id}`;

/** A walk's neighbours, in the order of `relations`, each with its surest edge. */
export function neighboursOf(walk, side, relations) {
  const surest = new Map();
  for (const edge of walk.edges) {
    const far = side === LEFT ? edge.from : edge.to;
    if (!surest.has(far)) surest.set(far, edge);
  }
  const pairs = walk.nodes.map((entity) => ({ entity, edge: surest.get(entity.id) }));
  return mainFirst(pairs.sort((a, b) => relations.indexOf(a.edge.relation) - relations.indexOf(b.edge.relation)));
}

/**
 * Each entity appears once, under the first node that reaches it; any other edge to it is `across`.
 * `open` has how many neighbours to show for each key, and `loaded` their lists and totals.
 */
export function grow(rootEntity, open, loaded) {
  const root = { id: `=${rootEntity.id}`, entity: rootEntity, column: 0, children: [] };
  const nodes = new Map([[root.id, root]]);
  const links = [];
  const sidesOf = (node) => (node.column ? [Math.sign(node.column)] : [RIGHT, LEFT]);
  for (const parent of nodes.values()) {
    for (const side of parent.entity ? sidesOf(parent) : []) {
      const key = keyOf(side, parent.entity.id);
      if (!open.has(key) || !loaded.has(key)) continue;
      const { neighbours, total } = loaded.get(key);
      const adopt = (child) => {
        nodes.set(child.id, Object.assign(child, { parent, column: parent.column + side, children: [] }));
        parent.children.push(child);
      };
      const link = (far, rest) => links.push({ from: side === LEFT ? far : parent.id, to: side === LEFT ? parent.id : far, ...rest });
      const shown = neighbours.slice(0, open.get(key));
      for (const { entity, edge } of shown) {
        const id = `=${entity.id}`;
        link(id, { edge, across: nodes.has(id) });
        if (!nodes.has(id)) adopt({ id, entity, edge });
      }
      if (total > shown.length) {
        adopt({ id: `+${key}`, more: total - shown.length, key });
        link(`+${key}`, {});
      }
    }
  }
  return { root, nodes, links };
}

/** Gives each node, which has a `width`, its `x` and `y`: a column for each hop, and a parent amid its children. */
export function arrange({ root, nodes }) {
  const widths = new Map();
  for (const { column, width } of nodes.values()) widths.set(column, Math.max(widths.get(column) ?? 0, width));
  Object.assign(root, { x: 0, y: 0 });
  for (const side of [LEFT, RIGHT]) {
    const placed = [];
    let rows = 0;
    const put = (node, inner) => {
      node.x = side * (inner + node.width / 2);
      node.children.forEach((child) => put(child, inner + widths.get(node.column) + GUTTER));
      node.y = node.children.length ? (node.children[0].y + node.children.at(-1).y) / 2 : ROW * rows++;
      placed.push(node);
    };
    const first = root.children.filter((child) => child.column === side);
    first.forEach((child) => put(child, root.width / 2 + GUTTER));
    const middle = first.length && (first[0].y + first.at(-1).y) / 2;
    placed.forEach((node) => (node.y -= middle));
  }
}
