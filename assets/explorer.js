// The list of records and its filters. `src/render/html/explorer.rs` writes the data.

/** @typedef {[id: string, job: number, table: number, task: number, file: number, line: number, outcome: number,
 *   startTicks: string, tickNs: number, steps: number[], anatomy: PackedAnatomy | 0]} PackedRecord */
/** @typedef {{names: string[], files: string[], tasks: string[][], steps: string[][], spans: string[][],
 *   records: PackedRecord[]}} Packed */

const OUTCOMES = ["written", "error_routed", "error_dropped", "truncated", "completed", "failed"];
const PAGE_OF_RECORDS = 60;
const filterForm = /** @type {HTMLFormElement} */ (part("#filters"));
const RECORDS = unpackRecords(JSON.parse(part("#record-data").textContent ?? ""));

/** @type {(packed: Packed) => TraceRecord[]} */
function unpackRecords({ names, files, steps: kinds, records, ...packed }) {
  const tasks = packed.tasks.map(([id, label]) => ({ id, label }));
  return records.map(([id, job, table, task, file, line, outcome, startTicks, tickNs, numbers, parts]) => {
    /** @type {Step[]} */
    const steps = [];
    let elapsedNs = 0;
    for (let at = 0; at < numbers.length; at += 3) {
      const [[stamp, component, stage, colour], offsetNs] = [kinds[numbers[at]], numbers[at + 2] * tickNs];
      const gapNs = Math.max(0, offsetNs - (steps.at(-1)?.offsetNs ?? 0));
      elapsedNs += gapNs;
      steps.push({ stamp, component, stage, colour, task: tasks[numbers[at + 1]], offsetNs, gapNs, elapsedNs });
    }
    const startNs = BigInt(startTicks) * BigInt(tickNs);
    const place = { job: names[job], table: names[table], task: tasks[task], file: files[file], line };
    const times = { startNs, startMs: Number(startNs / 1000n) / 1000, tickNs, latencyNs: elapsedNs };
    const anatomy = parts ? unpackAnatomy(parts, packed.spans) : undefined;
    return { id: id.padStart(32, "0"), ...place, outcome: OUTCOMES[outcome], ...times, steps, anatomy };
  });
}

/** Component, keyword and gap have to hold for one and the same stamp. A keyword may also be in the record's own names.
 * @type {(filters: URLSearchParams, record: TraceRecord) => (step: Step) => boolean} */
function stepFilter(filters, record) {
  const [component, gapNs] = [filters.get("component"), Number(filters.get("gap")) * 1e6];
  const keyword = (filters.get("keyword") ?? "").trim().toLowerCase();
  const mentions = (/** @type {string[]} */ ...texts) => texts.some((text) => text.toLowerCase().includes(keyword));
  const spanTexts = () => record.anatomy?.spans.flatMap((span) => [span.label, span.error ?? ""]) ?? [];
  const isInRecord = !keyword || mentions(record.job, record.table, record.file, record.outcome, recordLabel(record), ...spanTexts());
  return (step) =>
    (!component || step.component === component) &&
    !(step.gapNs < gapNs) &&
    (isInRecord || mentions(step.stamp, step.stage, step.task.label));
}

/** @type {(filters: URLSearchParams) => TraceRecord[]} */
function matchingRecords(filters) {
  const is = (/** @type {string} */ key, /** @type {string} */ value) => (filters.get(key) ?? value) === value;
  const [from, to, min, max] = ["from", "to", "min", "max"].map((key) => Number(filters.get(key) ?? NaN));
  const trace = (filters.get("trace") ?? "").trim().toLowerCase();
  // SeaTunnel's page prints an id's low 64 bits as a signed decimal number.
  const fromDecimal = /^-?\d+$/.test(trace) ? BigInt.asUintN(64, BigInt(trace)).toString(16).padStart(32, "0") : "";
  const found = RECORDS.filter(
    (record) =>
      is("job", record.job) &&
      is("table", record.table) &&
      is("task", record.task.id) &&
      (record.id.includes(trace) || record.id === fromDecimal) &&
      !(record.startMs < from || record.startMs >= to || record.latencyNs / 1e6 < min || record.latencyNs / 1e6 >= max) &&
      record.steps.some(stepFilter(filters, record)),
  );
  /** @type {Record<string, ((record: TraceRecord) => number) | undefined>} */
  const orders = { quickest: (record) => record.latencyNs, earliest: (record) => record.startMs };
  const rank = (Object.hasOwn(orders, filters.get("order") ?? "") && orders[filters.get("order") ?? ""]) || ((record) => -record.latencyNs);
  return found.sort((a, b) => rank(a) - rank(b) || a.startMs - b.startMs);
}

/** @type {(filters: URLSearchParams) => void} */
function fillForm(filters) {
  const ofJob = RECORDS.filter((record) => record.job === (filters.get("job") ?? record.job));
  const choices = { job: RECORDS.map((it) => it.job), table: ofJob.map((it) => it.table), task: ofJob.map((it) => it.task.id) };
  for (const [key, values] of Object.entries(choices)) {
    const names = [...new Set([...values, ...filters.getAll(key)])].sort(BY_NAME.compare);
    part(`[name=${key}]`, filterForm).replaceChildren(new Option(pick("All", "全部"), ""), ...names.map((it) => new Option(it, it)));
  }
  for (const field of /** @type {HTMLInputElement[]} */ (parts("[name]", filterForm))) field.value = filters.get(field.name) ?? "";
}

/** @type {(filters: URLSearchParams) => string} */
function describeRegion(filters) {
  const [from, to, min, max] = ["from", "to", "min", "max"].map((key) => Number(filters.get(key) ?? NaN));
  const isTime = (/** @type {number} */ ms) => !Number.isNaN(new Date(ms).getTime());
  const when = isTime(from) ? (isTime(to) ? utcRange(from, to) : `≥ ${utcTime(from)} UTC`) : "";
  const latency = min >= 0 && max > 0 ? `${shortDuration(min * 1e6)} – <${shortDuration(max * 1e6)}` : "";
  return [when, latency].filter(Boolean).map((text) => ` · ${text}`).join("");
}

/** @type {(filters: URLSearchParams) => void} */
const remember = (filters) => history.replaceState(null, "", `#records?${filters}`);

/** @type {(filters: URLSearchParams, record: TraceRecord | undefined) => void} */
function showRecord(filters, record) {
  const highlights = ["component", "keyword", "gap"].some((key) => filters.has(key));
  part("#record").replaceChildren(...(record ? drawRecord(record, highlights ? stepFilter(filters, record) : () => false) : []));
}

/** @type {(filters: URLSearchParams, record: TraceRecord, isChosen: boolean) => HTMLElement} */
function recordButton(filters, record, isChosen) {
  const latency = element("b", {}, record.steps.length > 1 ? shortDuration(record.latencyNs, record.tickNs) : "–");
  const bars = stageBars(record, record.steps.filter((step) => step.gapNs > 0));
  const attributes = { type: "button", "aria-current": String(isChosen), tabindex: isChosen ? 0 : -1 };
  const button = element("button", attributes, latency, element("span", {}, recordLabel(record)), bars);
  button.addEventListener("click", () => {
    for (const other of parts("#record-list [aria-current]")) {
      filled(other, { "aria-current": String(other === button), tabindex: other === button ? 0 : -1 }, []);
    }
    filters.set("record", record.id);
    filters.set("line", String(record.line));
    remember(filters);
    showRecord(filters, record);
  });
  return button;
}

/** @type {(filters: URLSearchParams) => void} */
function showRecords(filters) {
  let found = matchingRecords(filters);
  let count = pick(`Matching: ${NUMBER.format(found.length)}`, `匹配：${NUMBER.format(found.length)} 条`);
  if (found.length === 0 && filters.has("min")) {
    // The heatmap counts every record, and the page holds only some.
    found = matchingRecords(new URLSearchParams([...filters].filter(([key]) => key !== "min" && key !== "max")));
    count = pick(`The page holds none from that region. From the same time: ${found.length}`, `本页没有该区域的记录。同一时段的记录：${found.length} 条`);
  }
  part("#matches").textContent = count + describeRegion(filters);
  part("#clear").hidden = [...filters.keys()].every((key) => key === "record" || key === "line");

  const named = found.filter((record) => record.id === filters.get("record"));
  const chosen = named.find((record) => String(record.line) === filters.get("line")) ?? named[0] ?? found[0];
  const list = part("#record-list");
  const listed = found.indexOf(chosen) < PAGE_OF_RECORDS ? found : [chosen, ...found.filter((record) => record !== chosen)];
  const more = element("button", { type: "button", class: "more" }, pick("Show more", "显示更多"));
  const addPage = () => {
    const shown = parts("[aria-current]", list).length;
    const buttons = listed.slice(shown, shown + PAGE_OF_RECORDS).map((it) => recordButton(filters, it, shown === 0 && it === chosen));
    more.remove();
    list.append(...buttons, ...(shown + buttons.length < listed.length ? [more] : []));
    return buttons[0];
  };
  more.addEventListener("click", () => addPage().focus());
  list.replaceChildren();
  addPage();
  showRecord(filters, chosen);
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
    const changed = targetOf(event).getAttribute("name");
    const region = [...selection()].filter(([key]) => ["from", "to", "min", "max"].includes(key));
    const fields = [...new FormData(filterForm)].map(([key, value]) => [key, String(value)]);
    const stillHolds = (/** @type {string[]} */ [key, value]) => value !== "" && !(changed === "job" && (key === "table" || key === "task"));
    apply(new URLSearchParams([...fields.filter(stillHolds), ...region]), changed === "job");
  });
  part("#clear").addEventListener("click", () => apply(new URLSearchParams(), true));
  part("#record-list").addEventListener("keydown", (event) => {
    const { nextElementSibling, previousElementSibling } = targetOf(event);
    const next = event.key === "ArrowDown" ? nextElementSibling : event.key === "ArrowUp" ? previousElementSibling : null;
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    next.focus();
    if (next.hasAttribute("aria-current")) next.click();
  });
}
