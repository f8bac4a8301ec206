// Which records the filters in the address select, and in which order. `src/render/html/findings.rs` writes links to them.

/** The filters of the form; those that a region of the heatmap sets, in milliseconds; and those that only a finding sets. */
const FILTER_KEYS = [
  ...["table", "task", "trace", "component", "keyword", "gap"],
  ...["from", "to", "min", "max"],
  ...["stage", "began", "during", "batch", "only"],
];
/** The record that is open, and how many the finding or the heatmap counted. Neither holds once a filter changes. */
const FLEETING_KEYS = ["record", "line", "of"];
const EXPLORER_KEYS = [...FILTER_KEYS, ...FLEETING_KEYS, "order"];

const FAILED_OUTCOMES = ["failed", "error_routed", "error_dropped"];

/** The page's keys, with these changes to its filters.
 * @type {(changes: Record<string, string | null>) => URLSearchParams} */
const refiltered = (changes) => withChanges(without(currentState().keys, FLEETING_KEYS), changes);

/** A bound that is not set is NaN, and so excludes nothing.
 * @type {(filters: URLSearchParams) => {from: number, to: number, min: number, max: number}} */
function regionOf(filters) {
  const bound = (/** @type {string} */ key) => Number(filters.get(key) ?? NaN);
  return { from: bound("from"), to: bound("to"), min: bound("min"), max: bound("max") };
}

/** Written `low..high`. Both are NaN where it is not set.
 * @type {(filters: URLSearchParams, key: string) => {low: number, high: number}} */
function rangeOf(filters, key) {
  const [low = NaN, high = NaN] = filters.get(key)?.split("..").map(Number) ?? [];
  return { low, high };
}

/** @type {(filters: URLSearchParams, key: string) => string} */
const searchText = (filters, key) => (filters.get(key) ?? "").trim().toLowerCase();

/** @type {(record: TraceRecord) => (string | undefined)[]} */
const textsOfRecord = (record) => [
  record.job.text,
  record.table.text,
  record.file.text,
  record.outcome,
  OUTCOME_NAMES[record.outcome],
  record.remark,
  recordLabel(record),
];

/** What the filters ask of the parts of a record. They have to hold for one and the same stamp, stage or span.
 * A keyword may also be in the record's own names.
 * @typedef {{step: (step: Step) => boolean, span: (span: Span) => boolean}} PartFilter */

/** @type {(filters: URLSearchParams, record: TraceRecord) => PartFilter} */
function partFilter(filters, record) {
  const component = filters.get("component");
  const stage = filters.get("stage");
  const began = rangeOf(filters, "began");
  const leastNs = Number(filters.get("gap")) * MILLISECOND_NS;
  const keyword = searchText(filters, "keyword");
  const hasKeyword = (/** @type {string | undefined} */ text) => text?.toLowerCase().includes(keyword);
  const isInRecord = !keyword || textsOfRecord(record).some(hasKeyword);
  return {
    step(step) {
      const beganMs = record.startMs + (step.offsetNs - step.gapNs) / MILLISECOND_NS;
      if (component && step.component !== component) return false;
      if (stage && step.stage?.raw !== stage) return false;
      if (step.gapNs < leastNs || beganMs < began.low || beganMs >= began.high) return false;
      return isInRecord || [step.stamp?.text, step.stage?.text, step.stage?.raw, step.task.label].some(hasKeyword);
    },
    span(span) {
      const texts = [span.label, span.error?.text, ...span.events.map((event) => event.name.text)];
      // A span's own name is the better match, where a record is named after its root or its service.
      const isNamed = texts.some(hasKeyword) || (isInRecord && !record.spans.some((other) => hasKeyword(other.label)));
      return !stage && isNamed && !(span.durationNs < leastNs);
    },
  };
}

/** A filter on a stage is about its time on the critical path, which is a step even where there are spans.
 * @type {(filters: URLSearchParams, record: TraceRecord) => boolean} */
function hasMatchingPart(filters, record) {
  const { step, span } = partFilter(filters, record);
  return record.spans.length > 0 && !filters.has("stage") ? record.spans.some(span) : record.steps.some(step);
}

/** @type {(record: TraceRecord, oddity: string | null) => boolean} */
function hasOddity(record, oddity) {
  if (oddity === "failed") return FAILED_OUTCOMES.includes(record.outcome);
  if (oddity === "stepped-back") return record.stamps.some((stamp, index) => stamp.offsetNs < record.stamps[index - 1]?.offsetNs);
  return true;
}

/** @type {(filters: URLSearchParams) => (record: TraceRecord) => boolean} */
function recordFilter(filters) {
  const allows = (/** @type {string} */ key, /** @type {string} */ value) => (filters.get(key) ?? value) === value;
  const tasks = filters.get("task")?.split(",");
  const { from, to, min, max } = regionOf(filters);
  const during = rangeOf(filters, "during");
  const batch = rangeOf(filters, "batch");
  const trace = searchText(filters, "trace");
  // SeaTunnel's page prints an id's low 64 bits as a signed decimal number.
  const fromDecimal = /^-?\d+$/.test(trace) ? BigInt.asUintN(64, BigInt(trace)).toString(16).padStart(32, "0") : "";
  return (record) => {
    const { startMs, number = NaN } = record;
    const latencyMs = record.latencyNs / MILLISECOND_NS;
    const isUntimed = record.stages.length === 0 && min >= 0;
    const isOutsideRegion = startMs < from || startMs >= to || latencyMs < min || latencyMs >= max || isUntimed;
    const isOutsideRanges = startMs >= during.high || startMs + latencyMs < during.low || number < batch.low || number > batch.high;
    return (
      allows("job", record.job.text) &&
      allows("table", record.table.text) &&
      (tasks?.includes(record.task.id) ?? true) &&
      (record.id.includes(trace) || record.id === fromDecimal) &&
      !isOutsideRegion &&
      !isOutsideRanges &&
      hasOddity(record, filters.get("only")) &&
      hasMatchingPart(filters, record)
    );
  };
}

/** @type {(record: TraceRecord, order: string | null) => number} */
function sortKey(record, order) {
  if (order === "quickest") return record.latencyNs;
  if (order === "earliest") return record.startMs;
  if (order === "latest") return -record.startMs;
  return -record.latencyNs;
}

/** @type {(records: TraceRecord[], filters: URLSearchParams) => TraceRecord[]} */
function matchingRecords(records, filters) {
  const order = filters.get("order");
  const found = records.filter(recordFilter(filters));
  return found.sort((one, other) => sortKey(one, order) - sortKey(other, order) || one.startMs - other.startMs);
}
