// Building elements, and updating the page in place. Strings only ever become text nodes.

/** @typedef {Node | string | number | null | false | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {string | number | boolean | null | undefined | ((event: Event) => void)} Value */

const HANDLERS = ["onclick", "onchange", "onsubmit"];
const SVG = "http://www.w3.org/2000/svg";
const SVG_TAGS = ["svg", "path", "line", "polyline", "text"];

/**
 * Make an element from a tag with classes, such as `button.primary`.
 * @param {string} selector
 * @param {Record<string, Value>} attributes
 * @param {Child[]} children
 */
export function h(selector, attributes = {}, ...children) {
  const [tag = "", ...classes] = selector.split(".");
  const element = SVG_TAGS.includes(tag)
    ? document.createElementNS(SVG, tag)
    : document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Reflect.set(element, name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (present(value)) element.setAttribute(name, String(value));
  }
  for (const child of children.flat().filter(present)) {
    element.append(child instanceof Node ? child : String(child));
  }
  return element;
}

/**
 * @param {Child} label
 * @param {() => void} onclick
 * @param {Record<string, Value>} attributes
 */
export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * Give `parent` these children, keeping the nodes it has where they fit. Replacing them all would
 * lose the focus, half-typed text and any tap in progress whenever somebody else moved.
 * @param {Node} parent
 * @param {Node[]} children
 */
export function update(parent, children) {
  children.forEach((fresh, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.appendChild(fresh);
    else if (old instanceof Element && fresh instanceof Element && alike(old, fresh)) {
      copy(old, fresh);
    } else if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
  });
  for (const extra of [...parent.childNodes].slice(children.length)) extra.remove();
}

/** @param {unknown} value */
function present(value) {
  return value !== null && value !== undefined && value !== false;
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function alike(old, fresh) {
  return (
    old.tagName === fresh.tagName && old.getAttribute("data-key") === fresh.getAttribute("data-key")
  );
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function copy(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of HANDLERS) Reflect.set(old, name, Reflect.get(fresh, name));
  if (old instanceof HTMLInputElement && old.hasAttribute("value") && !old.matches(":focus")) {
    old.value = old.defaultValue;
  }
  update(old, [...fresh.childNodes]);
}
