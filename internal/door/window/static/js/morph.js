// Brings part of the page up to date in place, so that focus, scroll, selection
// and half-typed fields survive. An element marked data-keep is left untouched,
// and one marked data-local was added by a script and is not removed.

/**
 * @param {Element} old
 * @param {Element} fresh its nodes may be moved into old
 */
export function morph(old, fresh) {
  if (old.hasAttribute("data-keep") || old.isEqualNode(fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }

  const spare = [...old.childNodes].filter((node) => !(node instanceof Element && node.hasAttribute("data-local")));
  const wanted = [...fresh.childNodes].map((node) => {
    const at = spare.findIndex((candidate) => identity(candidate) === identity(node));
    const [kept] = at < 0 ? [] : spare.splice(at, 1);
    if (kept instanceof Element && node instanceof Element) morph(kept, node);
    else if (kept && kept.nodeValue !== node.nodeValue) kept.nodeValue = node.nodeValue;
    return kept ?? node;
  });
  for (const node of spare) node.remove();
  arrange(old, wanted);
}

/** @param {Node} node */
function identity(node) {
  return node instanceof Element ? `${node.nodeName}#${node.getAttribute("id")}` : node.nodeName;
}

/**
 * Puts children in order. Moving an element loses its state, so text nodes are moved
 * instead wherever that is enough.
 * @param {Element} parent
 * @param {ChildNode[]} wanted
 */
function arrange(parent, wanted) {
  const elements = wanted.filter((node) => node instanceof Element);
  let next = parent.firstElementChild;
  for (const element of elements) {
    while (next?.hasAttribute("data-local")) next = next.nextElementSibling;
    if (element === next) next = next.nextElementSibling;
    else parent.insertBefore(element, next);
  }
  wanted.forEach((node, i) => {
    const before = wanted[i - 1];
    if (node instanceof Element || (node.parentNode === parent && node.previousSibling === (before ?? null))) return;
    if (before) before.after(node);
    else parent.prepend(node);
  });
}
