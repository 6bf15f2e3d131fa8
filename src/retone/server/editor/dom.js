export const byId = (id) => document.getElementById(id);

/** Children that are strings become text nodes, so a message is never parsed as markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** The API counts code points, and JavaScript strings count UTF-16 units. */
export function slicer(text) {
  const points = Array.from(text);
  return (start, end) => points.slice(start, end).join("");
}

/** The text from `start` to `end`, with each of the ordered `spans` replaced by `render`'s. */
export function weave(slice, start, end, spans, render) {
  const pieces = [];
  for (const span of spans) {
    pieces.push(slice(start, span.start), render(span));
    start = span.end;
  }
  return [...pieces, slice(start, end)];
}
