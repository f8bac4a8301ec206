// What every other script uses: the language, units, elements and the address.
"use strict";

/** @type {(english: string, chinese: string) => string} */
const pick = (english, chinese) => (document.documentElement.lang === "en" ? english : chinese);

/** The messages of `locales/` whose ids start with "script-", already in the page's language and nouns.
 * @type {Record<string, string>} */
const MESSAGES = JSON.parse(document.getElementById("messages")?.textContent ?? "{}");

/** @type {(id: string, values?: Record<string, string | number>) => string} */
const say = (id, values = {}) => MESSAGES[id].replace(/\{\$(\w+)\}/g, (_, name) => String(values[name]));

/** @type {[general: string, own: string][]} */
const GLOSSARY = JSON.parse(document.body.dataset.glossary ?? "[]");

/** One word, as the system that the records come from has it: a job is Spark's query.
 * @type {(english: string, chinese: string) => string} */
function term(english, chinese) {
  const word = pick(english, chinese);
  const own = GLOSSARY.find(([general]) => general === word.toLowerCase())?.[1];
  return own ? own[0].toUpperCase() + own.slice(1) : word;
}

const NUMBER = new Intl.NumberFormat("en-US", { maximumFractionDigits: 6 });

/** Every digit. On a coarse clock, 0 means less than one tick.
 * @type {(ns: number, tickNs?: number) => string} */
const exactDuration = (ns, tickNs = 1) =>
  ns === 0 && tickNs > 1 ? `<${shortDuration(tickNs)}` : `${NUMBER.format(ns / 1e6)} ms`;

/** @type {(ns: number, tickNs?: number) => string} */
function shortDuration(ns, tickNs = 1) {
  if (ns === 0) return exactDuration(0, tickNs);
  /** @type {[number, string, number][]} */
  const units = [[3600e9, "h", 3], [60e9, "min", 3], [1e9, "s", 4], [1e6, "ms", 3], [1e3, "µs", 3], [1, "ns", 3]];
  const [size, name, digits] = units.find(([size]) => ns >= size) ?? units[units.length - 1];
  return `${NUMBER.format(Number((ns / size).toPrecision(digits)))} ${name}`;
}

/** @type {(ms: number) => string} */
const utcTime = (ms) => new Date(ms).toISOString().replace("T", " ").replace(/(\.000)?Z/, "");

/** @type {(fromMs: number, toMs: number) => string} */
function utcRange(fromMs, toMs) {
  const [from, to] = [utcTime(fromMs), utcTime(toMs)];
  return `${from} – ${from.slice(0, 10) === to.slice(0, 10) ? to.slice(11) : to} UTC`;
}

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
