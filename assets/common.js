// What every other script uses: messages and elements.
"use strict";

/** The messages of `locales/` whose ids start with "script-", already in the page's language and nouns.
 * @type {Record<string, string>} */
const MESSAGES = JSON.parse(document.getElementById("messages")?.textContent ?? "{}");

/** @type {(id: string, values?: Record<string, string | number>) => string} */
const say = (id, values = {}) => MESSAGES[id].replace(/\{\$(\w+)\}/g, (_, name) => String(values[name]));

/** Children that are strings become text, never markup.
 * @template {Element} E
 * @param {E} node
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** @typedef {Record<string, string | number>} Attributes */
/** @type {(tag: string, attributes?: Attributes, ...children: (Node | string)[]) => HTMLElement} */
const element = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: (Node | string)[]) => SVGElement} */
const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(name: string, headings: string[], rows: HTMLElement[]) => HTMLElement} */
function scrollingTable(name, headings, rows) {
  const head = element("thead", {}, element("tr", {}, ...headings.map((heading) => element("th", {}, heading))));
  const table = element("table", {}, head, element("tbody", {}, ...rows));
  return element("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": name }, table);
}

/** An element that the templates always have.
 * @type {(selector: string, within?: ParentNode) => HTMLElement} */
const part = (selector, within = document) => /** @type {HTMLElement} */ (within.querySelector(selector));

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const parts = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** @type {(event: Event) => Element} */
const targetOf = (event) => /** @type {Element} */ (event.target);

/** @type {(label: string, act: () => void, attributes?: Attributes) => HTMLElement} */
function button(label, act, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", act);
  return made;
}

/** The view that is shown. */
const currentView = () => part(".view.current");

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
