// Strings only ever become text nodes here, so nothing that is stored can become markup.

const SVG = "http://www.w3.org/2000/svg";

const isGiven = (value) => value !== null && value !== undefined && value !== false;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter(isGiven));
  return element;
}

/** `html.p({ class: "note" }, "text", child)`. The attributes are optional. */
function builders(create) {
  const builder =
    (tag) =>
    (...given) => {
      const attributes = given[0]?.constructor === Object ? given.shift() : {};
      return fill(create(tag), attributes, given);
    };
  return new Proxy({}, { get: (_, tag) => builder(tag) });
}

export const html = builders((tag) => document.createElement(tag));
export const svg = builders((tag) => document.createElementNS(SVG, tag));
