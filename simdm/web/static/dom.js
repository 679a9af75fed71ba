// Building elements. Strings always become text nodes, so names from users' files stay text.

export const byId = (id) => document.getElementById(id);

/** An element, such as element("p.note", {title: "..."}, "text", child). */
export function element(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export function fill(id, ...children) {
  byId(id).replaceChildren(...children.flat().filter(Boolean));
}

/** A span of a track, between two shares of its width. */
export function stretch(kind, from, to) {
  const span = element(`span.${kind}`);
  span.style.left = `${100 * from}%`;
  span.style.width = `${100 * (to - from)}%`;
  return span;
}

const GRAPHEMES = new Intl.Segmenter();

/** A text's characters as a reader counts them: an emoji or an accented letter is one. */
export const characters = (text) => [...GRAPHEMES.segment(text)].map(({ segment }) => segment);

export const percent = (share) => `${Math.round(100 * share)}%`;
