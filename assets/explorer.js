// The list of records that the filters select, and the one that is open.

const PAGE_OF_RECORDS = 60;
const FEWEST_ID_DIGITS = 6;
const RECORDS = unpackRecords(JSON.parse(part("#record-data").textContent ?? ""));

/** What is listed. The list is kept while only the open record changes, with its focus and its further pages. */
const listed = {
  signature: /** @type {string | null} */ (null),
  found: /** @type {TraceRecord[]} */ ([]),
  /** @type {Map<TraceRecord, HTMLElement>} */
  buttons: new Map(),
};

/** @type {(entry: HTMLElement, isChosen: boolean) => void} */
function markChosen(entry, isChosen) {
  entry.setAttribute("aria-current", String(isChosen));
  entry.tabIndex = isChosen ? 0 : -1;
}

/** @type {(record: TraceRecord) => HTMLElement} */
function recordButton(record) {
  const open = () => step("records", withChanges(currentState().keys, { record: record.id, line: record.line?.toString() }));
  const latency = element("b", {}, record.stages.length > 0 ? measured(record.latencyNs, record.tickNs) : "–");
  const bars = stageBars(record, record.stages.filter((stage) => stage.gapNs > 0));
  const entry = filled(button("", open), {}, [latency, element("span", {}, recordLabel(record)), bars]);
  markChosen(entry, false);
  listed.buttons.set(record, entry);
  return entry;
}

/** A page at a time.
 * @type {(records: TraceRecord[]) => void} */
function listRecords(records) {
  const list = part("#record-list");
  const more = button(say("script-show-more"), () => addPage().focus(), { class: "more" });
  function addPage() {
    const entries = records.slice(listed.buttons.size, listed.buttons.size + PAGE_OF_RECORDS).map(recordButton);
    more.remove();
    list.append(...entries, ...(listed.buttons.size < records.length ? [more] : []));
    return entries[0];
  }
  listed.buttons.clear();
  list.replaceChildren();
  addPage();
}

/** The one id on the page that starts so, if there is just one and the text is no whole id.
 * @type {(given: string) => string} */
function wholeId(given) {
  const padded = given.padStart(32, "0");
  if (given.length < FEWEST_ID_DIGITS || RECORDS.some((record) => record.id === padded)) return padded;
  const starts = (/** @type {string} */ id) => id.startsWith(given) || id.replace(/^0{16}/, "").startsWith(given);
  const ids = [...new Set(RECORDS.map((record) => record.id).filter(starts))];
  return ids.length === 1 ? ids[0] : padded;
}

/** The record that the address names, or else the first that matches. An id may lack its leading zeros, or be only the start of one.
 * @type {(keys: URLSearchParams) => TraceRecord | undefined} */
function chosenRecord(keys) {
  const given = keys.get("record")?.toLowerCase();
  if (given === undefined) return listed.found[0];
  const id = wholeId(given);
  const named = [...listed.found, ...RECORDS].filter((record) => record.id === id);
  return named.find((record) => String(record.line) === keys.get("line")) ?? named[0];
}

/** @type {(id: string) => HTMLElement[]} */
function drawAbsence(id) {
  // The id comes from the address, and the command may be pasted into a shell.
  const safeId = /^(\w+|-\d+)$/.test(id) ? id : "ID";
  const command = `staintrace show ${safeId} ${part("main").dataset.paths}`;
  return [element("p", {}, say("script-not-on-page", { id })), element("pre", {}, element("code", {}, command))];
}

/** @type {(keys: URLSearchParams, record: TraceRecord | undefined) => HTMLElement[]} */
function drawChosen(keys, record) {
  if (record) {
    const highlights = ["component", "keyword", "gap", "stage"].some((key) => keys.has(key));
    const isMatch = highlights ? partFilter(keys, record) : { step: () => false, span: () => false };
    const caveat = listed.found.includes(record) ? [] : [element("p", { class: "warning" }, say("script-outside-filters"))];
    return [...caveat, ...drawRecord(record, isMatch)];
  }
  const id = keys.get("record");
  if (id !== null) return drawAbsence(id);
  const trace = searchText(keys, "trace");
  const isUnknownId = /^[\da-f]{16,32}$/.test(trace) && !RECORDS.some(recordFilter(new URLSearchParams({ trace })));
  if (isUnknownId) return drawAbsence(trace);
  const { from, to } = regionOf(keys);
  if (Number(keys.get("of")) > 0 && from > 0 && to < 1e14 && from < to) {
    const times = `--since ${new Date(from).toISOString()} --until ${new Date(Math.ceil(to)).toISOString()}`;
    const command = element("code", {}, `staintrace slowest ${part("main").dataset.paths} ${times}`);
    return [element("p", {}, say("script-none-held", { total: NUMBER.format(Number(keys.get("of"))) })), element("pre", {}, command)];
  }
  return [element("p", {}, say("script-nothing-matches")), element("p", { class: "links" }, ...offersToWiden(keys, RECORDS))];
}

/** @type {(view: HTMLElement, keys: URLSearchParams) => void} */
function showCounts(view, keys) {
  const count = NUMBER.format(listed.found.length);
  const counted = Number(keys.get("of"));
  part("#matches").textContent =
    counted > listed.found.length
      ? say("script-matching-of", { count, total: NUMBER.format(counted) })
      : say("script-matching", { count });

  const job = keys.get("job");
  const held = NUMBER.format(RECORDS.filter((record) => record.job.text === job).length);
  const total = NUMBER.format(Number(view.dataset.records));
  part("#job-coverage").textContent = job === view.dataset.job ? say("script-job-coverage", { job, held, total }) : "";
}

/** @type {(view: HTMLElement, keys: URLSearchParams) => void} */
function showExplorer(view, keys) {
  const signature = JSON.stringify(["job", "order", "of", ...FILTER_KEYS].map((key) => keys.get(key)));
  const areFiltersNew = signature !== listed.signature;
  if (areFiltersNew) {
    listed.signature = signature;
    listed.found = matchingRecords(RECORDS, keys);
    showFilters(keys, RECORDS);
    showCounts(view, keys);
  }
  const chosen = chosenRecord(keys);
  const place = chosen ? listed.found.indexOf(chosen) : -1;
  const isBeyondList = chosen !== undefined && place >= 0 && !listed.buttons.has(chosen);
  if (areFiltersNew || isBeyondList) {
    // The open record is always on the first page.
    listRecords(chosen && place >= PAGE_OF_RECORDS ? [chosen, ...listed.found.toSpliced(place, 1)] : listed.found);
  }
  for (const [record, entry] of listed.buttons) markChosen(entry, record === chosen);
  if (place < 0) listed.buttons.get(listed.found[0])?.setAttribute("tabindex", "0");
  part("#record").replaceChildren(...drawChosen(keys, chosen));
  parts("#record table").forEach(labelCells);
}

/** After a link to one record: its entry is brought into the list's frame, and on a phone it is itself brought into view. */
function revealRecord() {
  const list = part("#record-list");
  const entry = list.querySelector("[aria-current=true]");
  if (entry) list.scrollTop += entry.getBoundingClientRect().top - list.getBoundingClientRect().top;
  const record = part("#record");
  if (record.getBoundingClientRect().top > innerHeight / 2) record.scrollIntoView();
}

/** @type {(event: KeyboardEvent) => void} */
function walkList(event) {
  const { nextElementSibling, previousElementSibling } = targetOf(event);
  const next = { ArrowDown: nextElementSibling, ArrowUp: previousElementSibling }[event.key];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
  if (next.hasAttribute("aria-current")) next.click();
}

function startExplorer() {
  startFilterForm();
  part("#record-list").addEventListener("keydown", walkList);
}
