// Shows the filters: in the form's fields, and as chips where the form has no field for one.

/** A filter that is set, in words, with the keys that make it up.
 * @typedef {{label: string, keys: string[]}} ActiveFilter */

const filterForm = /** @type {HTMLFormElement} */ (part("#filters"));
const filterFields = /** @type {HTMLInputElement[]} */ (parts("[name]", filterForm));

/** @type {(filters: URLSearchParams, records: TraceRecord[]) => void} */
function fillForm(filters, records) {
  const ofJob = records.filter((record) => !filters.has("job") || record.job.text === filters.get("job"));
  const choices = {
    job: records.map((record) => record.job.text),
    table: ofJob.map((record) => record.table.text),
    task: ofJob.map((record) => record.task.id),
  };
  const taskNames = new Map(ofJob.map(({ task }) => [task.id, task.name]));
  for (const [key, values] of Object.entries(choices)) {
    const names = [...new Set([...values, ...filters.getAll(key)])].sort(BY_NAME.compare);
    const options = names.map((name) => new Option((key === "task" && taskNames.get(name)) || name, name));
    part(`[name=${key}]`, filterForm).replaceChildren(new Option(say("script-all"), ""), ...options);
  }
  for (const field of filterFields) {
    const value = filters.get(field.name) ?? "";
    // Setting a number that is half typed, such as "1.", would undo the last key.
    if (field.value !== value) field.value = field.type === "number" && Number.isNaN(Number(value)) ? "" : value;
  }
}

/** @type {(filters: URLSearchParams) => ActiveFilter[]} */
function filtersInForm(filters) {
  const fields = filterFields.filter((field) => FILTER_KEYS.includes(field.name) && filters.has(field.name));
  return fields.map((field) => ({ label: field.parentNode?.firstChild?.textContent ?? "", keys: [field.name] }));
}

/** Anything can be typed into an address, and a date that is out of range cannot be written.
 * @type {(fromMs: number, toMs: number) => string} */
function describeTimes(fromMs, toMs) {
  const isTime = (/** @type {number} */ ms) => Math.abs(ms) < 1e15;
  if (isTime(fromMs) && isTime(toMs)) return zonedRange(fromMs, toMs);
  if (isTime(fromMs)) return `≥ ${zonedTime(fromMs)}`;
  return isTime(toMs) ? `< ${zonedTime(toMs)}` : "?";
}

/** @type {(filters: URLSearchParams, records: TraceRecord[]) => ActiveFilter[]} */
function filtersOutsideForm(filters, records) {
  const { from, to, min, max } = regionOf(filters);
  const timesOf = (/** @type {string} */ key) => describeTimes(rangeOf(filters, key).low, rangeOf(filters, key).high);
  const stageText = () => {
    const steps = records.flatMap((record) => record.stages);
    return steps.find((step) => step.stage?.raw === filters.get("stage"))?.stage?.text ?? filters.get("stage") ?? "";
  };
  const { low, high } = rangeOf(filters, "batch");

  /** @type {ActiveFilter[]} */
  const active = [];
  /** @type {(keys: string[], label: () => string) => void} */
  const add = (keys, label) => {
    if (keys.some((key) => filters.has(key))) active.push({ keys, label: label() });
  };
  add(["from", "to"], () => say("script-filter-started", { time: describeTimes(from, to) }));
  add(["min", "max"], () => {
    const time = Number.isFinite(max - min) ? durationRange(min * MILLISECOND_NS, max * MILLISECOND_NS) : "?";
    return say("script-filter-latency", { time });
  });
  add(["stage", "began"], () =>
    filters.has("began")
      ? say("script-filter-began", { stage: stageText(), time: timesOf("began") })
      : say("script-filter-stage", { stage: stageText() }),
  );
  add(["during"], () => say("script-filter-during", { time: timesOf("during") }));
  add(["batch"], () => say("script-filter-batch", { numbers: low === high ? low : `${low} – ${high}` }));
  add(["only"], () => (filters.get("only") === "failed" ? say("script-filter-failed") : say("script-filter-stepped-back")));
  return active;
}

/** @type {(filter: ActiveFilter) => void} */
function dropFilter(filter) {
  step("records", without(refiltered({}), filter.keys));
  part("#records").focus({ preventScroll: true });
}

/** @type {(filters: URLSearchParams, records: TraceRecord[]) => void} */
function showFilters(filters, records) {
  fillForm(filters, records);
  const chips = filtersOutsideForm(filters, records).map((filter) => {
    const attributes = { class: "chip", "aria-label": say("script-remove-filter", { filter: filter.label }) };
    return button(filter.label, () => dropFilter(filter), attributes);
  });
  part("#chips").replaceChildren(...chips);
  part("#clear").hidden = !FILTER_KEYS.some((key) => filters.has(key));
}

/** For an empty list: each filter whose removal would fill it.
 * @type {(filters: URLSearchParams, records: TraceRecord[]) => HTMLElement[]} */
function offersToWiden(filters, records) {
  return [...filtersInForm(filters), ...filtersOutsideForm(filters, records)].flatMap((filter) => {
    const count = records.filter(recordFilter(without(filters, filter.keys))).length;
    const label = say("script-widen", { filter: filter.label, count: NUMBER.format(count) });
    return count > 0 ? [button(label, () => dropFilter(filter))] : [];
  });
}

function startFilterForm() {
  filterForm.addEventListener("submit", (event) => event.preventDefault());
  filterForm.addEventListener("input", (event) => {
    const field = /** @type {HTMLInputElement} */ (targetOf(event));
    if (field.name === "job") changeJob(field.value);
    else step("records", refiltered({ [field.name]: field.value }), field.tagName === "INPUT" ? field.name : undefined);
  });
  part("#clear").addEventListener("click", () => dropFilter({ label: "", keys: FILTER_KEYS }));
}

/** The other job's view above has another height, and the form has to stay under the reader's hand.
 * @type {(job: string) => void} */
function changeJob(job) {
  const topBefore = filterForm.getBoundingClientRect().top;
  const { keys } = currentState();
  // What is chosen among all jobs holds within one, and the other way round.
  step("records", job && keys.has("job") ? inJob(keys, job) : refiltered({ job }));
  scrollBy(0, filterForm.getBoundingClientRect().top - topBefore);
}
