// What every other script uses: messages, elements and the address.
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

/** The explorer's selection lives in the address, as `#records?table=…`, so that a link can be shared. */
const selection = () => new URLSearchParams(location.hash.split("?").slice(1).join("?"));

/** Opens the explorer on the job of the view that `origin` is in.
 * @type {(origin: Element, filters: URLSearchParams) => void} */
function openRecords(origin, filters) {
  const job = origin.closest(".view")?.getAttribute("data-job");
  if (job && parts(".view").length > 1) filters.set("job", job);
  const hash = `#records?${filters}`;
  if (location.hash === hash) part("#records").scrollIntoView();
  location.hash = hash;
}
