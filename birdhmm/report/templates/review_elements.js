// Making elements. Children that are strings become text, never markup.

const byId = (id) => document.getElementById(id);
const thousands = (number) => number.toLocaleString("en");
const percent = (share) => `${Math.round(100 * share)}%`;
const twoDigits = (number) => String(number).padStart(2, "0");
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const counted = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const numberCell = (text) => html("td", { class: "number" }, text);
