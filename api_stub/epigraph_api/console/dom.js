// Builds elements. Strings always become text nodes, and the page's policy forbids parsing HTML.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (isShown(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return show(element, children);
}

const isShown = (value) => value !== null && value !== undefined && value !== false;

/** Replaces an element's children. Lists are flattened; null and false are left out. */
export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

/** `h("a.button", { href }, "Text")` */
export function h(tagAndClasses, attributes = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  return fill(element, attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}
