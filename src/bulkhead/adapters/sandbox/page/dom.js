export const byId = (id) => document.getElementById(id);

/** Builds an element. A child that is a string becomes text, never markup. */
export function el(tagAndClasses, properties = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children.filter(Boolean));
  return node;
}

/** The one way in for markup: HTML that the server made from the bot's Markdown. */
export function prose(html) {
  return el("div.prose", { innerHTML: html });
}

/** Like replaceChildren, but a node that stays is not moved, so it keeps focus and selection. */
export function setChildren(parent, nodes) {
  const wanted = new Set(nodes.filter(Boolean));
  for (const child of [...parent.children]) {
    if (!wanted.has(child)) child.remove();
  }
  let next = parent.firstElementChild;
  for (const node of wanted) {
    if (node === next) next = next.nextElementSibling;
    else parent.insertBefore(node, next);
  }
}

/** Remembers nodes by key, and builds one again only when its data has changed. */
export function nodeCache() {
  const built = new Map();
  return (key, data, build) => {
    const json = JSON.stringify(data);
    if (built.get(key)?.json !== json) built.set(key, { json, node: build() });
    return built.get(key).node;
  };
}
