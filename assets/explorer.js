// The list of records, and the form that filters it.

const PAGE_OF_RECORDS = 60;
const RECORDS = unpackRecords(JSON.parse(part("#record-data").textContent ?? ""));
const filterForm = /** @type {HTMLFormElement} */ (part("#filters"));

/** @type {(filters: URLSearchParams) => void} */
function fillForm(filters) {
  const ofJob = RECORDS.filter((record) => !filters.has("job") || record.job.text === filters.get("job"));
  const choices = {
    job: RECORDS.map((record) => record.job.text),
    table: ofJob.map((record) => record.table.text),
    task: ofJob.map((record) => record.task.id),
  };
  for (const [key, values] of Object.entries(choices)) {
    const names = [...new Set([...values, ...filters.getAll(key)])].sort(BY_NAME.compare);
    const options = names.map((name) => new Option(name, name));
    part(`[name=${key}]`, filterForm).replaceChildren(new Option(say("script-all"), ""), ...options);
  }
  for (const field of /** @type {HTMLInputElement[]} */ (parts("[name]", filterForm))) field.value = filters.get(field.name) ?? "";
}

/** What the form says, and the region that the address has. Another job has other tables and tasks.
 * @type {(hasJobChanged: boolean) => URLSearchParams} */
function readForm(hasJobChanged) {
  const filters = new URLSearchParams();
  for (const [key, value] of new FormData(filterForm)) {
    const isOutdated = hasJobChanged && (key === "table" || key === "task");
    if (value !== "" && !isOutdated) filters.append(key, String(value));
  }
  for (const [key, value] of selection()) {
    if (REGION_KEYS.includes(key)) filters.append(key, value);
  }
  return filters;
}

/** @type {(filters: URLSearchParams) => void} */
const remember = (filters) => history.replaceState(null, "", `#records?${filters}`);

/** @type {(filters: URLSearchParams, record: TraceRecord | undefined) => void} */
function showRecord(filters, record) {
  if (!record) return part("#record").replaceChildren();
  const highlights = ["component", "keyword", "gap"].some((key) => filters.has(key));
  const isMatch = highlights ? stepFilter(filters, record) : () => false;
  part("#record").replaceChildren(...drawRecord(record, isMatch));
}

/** @type {(button: HTMLElement, isChosen: boolean) => void} */
function markChosen(button, isChosen) {
  button.setAttribute("aria-current", String(isChosen));
  button.tabIndex = isChosen ? 0 : -1;
}

/** @type {(filters: URLSearchParams, record: TraceRecord, isChosen: boolean) => HTMLElement} */
function recordButton(filters, record, isChosen) {
  const latency = element("b", {}, record.stages.length > 0 ? measured(record.latencyNs, record.tickNs) : "–");
  const bars = stageBars(record, record.stages.filter((step) => step.gapNs > 0));
  const button = element("button", { type: "button" }, latency, element("span", {}, recordLabel(record)), bars);
  markChosen(button, isChosen);
  button.addEventListener("click", () => {
    for (const other of parts("#record-list [aria-current]")) markChosen(other, other === button);
    filters.set("record", record.id);
    filters.set("line", String(record.line));
    remember(filters);
    showRecord(filters, record);
  });
  return button;
}

/** @type {(filters: URLSearchParams) => {found: TraceRecord[], status: string}} */
function findRecords(filters) {
  const found = matchingRecords(RECORDS, filters);
  if (found.length > 0 || !filters.has("min")) {
    return { found, status: say("script-matching", { count: NUMBER.format(found.length) }) };
  }
  // The heatmap counts every record, and the page holds only some.
  const anyLatency = new URLSearchParams(filters);
  anyLatency.delete("min");
  anyLatency.delete("max");
  const ofSameTime = matchingRecords(RECORDS, anyLatency);
  return { found: ofSameTime, status: say("script-none-in-region", { count: ofSameTime.length }) };
}

/** A page at a time. The chosen record is always on the first.
 * @type {(filters: URLSearchParams, found: TraceRecord[], chosen: TraceRecord) => void} */
function listRecords(filters, found, chosen) {
  const list = part("#record-list");
  const listed = found.indexOf(chosen) < PAGE_OF_RECORDS ? found : [chosen, ...found.filter((record) => record !== chosen)];
  const more = element("button", { type: "button", class: "more" }, say("script-show-more"));
  let shown = 0;
  const addPage = () => {
    const page = listed.slice(shown, shown + PAGE_OF_RECORDS);
    const buttons = page.map((record) => recordButton(filters, record, record === chosen));
    shown += page.length;
    more.remove();
    list.append(...buttons);
    if (shown < listed.length) list.append(more);
    return buttons[0];
  };
  more.addEventListener("click", () => addPage().focus());
  list.replaceChildren();
  addPage();
}

/** @type {(filters: URLSearchParams) => void} */
function showRecords(filters) {
  const { found, status } = findRecords(filters);
  part("#matches").textContent = [status, ...describeRegion(filters)].join(" · ");
  part("#clear").hidden = [...filters.keys()].every((key) => key === "record" || key === "line");

  const named = found.filter((record) => record.id === filters.get("record"));
  const chosen = named.find((record) => String(record.line) === filters.get("line")) ?? named[0] ?? found[0];
  listRecords(filters, found, chosen);
  showRecord(filters, chosen);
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
  /** @type {(filters: URLSearchParams, refillsForm: boolean) => void} */
  const apply = (filters, refillsForm) => {
    remember(filters);
    if (refillsForm) fillForm(filters);
    showRecords(filters);
  };
  filterForm.addEventListener("submit", (event) => event.preventDefault());
  filterForm.addEventListener("input", (event) => {
    const hasJobChanged = targetOf(event).getAttribute("name") === "job";
    apply(readForm(hasJobChanged), hasJobChanged);
  });
  part("#clear").addEventListener("click", () => apply(new URLSearchParams(), true));
  part("#record-list").addEventListener("keydown", walkList);
}
