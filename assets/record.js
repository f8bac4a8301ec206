// One record in full. Each part is drawn if the record has it: spans, stages, stamps and its kind's own table.

/** @typedef {{label: string, stages: Step[]}} Lane */

/** @type {(record: TraceRecord) => string} */
const recordLabel = ({ number, job, table }) => (number === undefined ? table.text : `${job.text} #${number}`);

/** @type {(step: Step) => string} */
const stageName = (step) => step.stage?.text ?? "";

/** @type {(record: TraceRecord, stages: Step[]) => SVGElement} */
function stageBars(record, stages) {
  const percent = (/** @type {number} */ ns) => (100 * ns) / (record.latencyNs || 1);
  const bars = stages.map((step) => {
    const width = Math.max(percent(step.gapNs), 0.3);
    const x = Math.min(percent(step.elapsedNs - step.gapNs), 100 - width);
    const title = shape("title", {}, `${stageName(step)}: ${measured(step.gapNs, record.tickNs)}`);
    return shape("rect", { class: step.colour, x: `${x}%`, width: `${width}%` }, title);
  });
  return shape("svg", { class: "bar-cell", "aria-hidden": "true" }, ...bars);
}

/** @type {(record: TraceRecord, className: string, lanes: Lane[]) => HTMLElement} */
function drawLanes(record, className, lanes) {
  const rows = lanes.flatMap(({ label, stages }) => {
    const totalNs = stages.reduce((sum, step) => sum + step.gapNs, 0);
    return [element("span", {}, label), stageBars(record, stages), element("span", {}, measured(totalNs, record.tickNs))];
  });
  const ends = ["0", measured(record.latencyNs, record.tickNs)].map((text) => element("span", {}, text));
  return element("div", { class: `lanes ${className}` }, ...rows, element("span"), element("div", { class: "ruler" }, ...ends));
}

const MOST_STAGE_LANES = 16;

/** The shortest, while together they take under 1%, as in `folded` of `src/report/figures.rs`, or are too many to show.
 * @type {(record: TraceRecord) => Step[]} */
function foldedStages({ stages, latencyNs }) {
  let sumNs = 0;
  const folded = stages.toSorted((one, other) => one.gapNs - other.gapNs)
    .filter((step, rank) => (sumNs += step.gapNs) < 0.01 * latencyNs || rank < stages.length - MOST_STAGE_LANES);
  return folded.length > 1 ? folded : [];
}

/** @type {(record: TraceRecord) => HTMLElement[]} */
function drawWaterfall(record) {
  if (record.stages.length === 0) return [];
  const title = record.spans.length > 0 ? say("script-time-on-critical-path") : say("script-waterfall");
  const folded = foldedStages(record);
  const lanes = record.stages.filter((step) => !folded.includes(step)).map((step) => ({ label: stageName(step), stages: [step] }));
  if (folded.length > 0) lanes.push({ label: say("script-folded-stages", { count: folded.length }), stages: folded });
  return [element("h4", {}, title), drawLanes(record, "waterfall", lanes)];
}

/** A lane for each task, and one for each queue: while a row waits, no task has it.
 * @type {(record: TraceRecord) => HTMLElement[]} */
function drawSwimlanes(record) {
  if (record.stamps.length < 2) return [];
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  for (const step of record.stages) {
    const label = step.isWait ? stageName(step) : step.task.name;
    const lane = lanes.get(label) ?? { label, stages: [] };
    lane.stages.push(step);
    lanes.set(label, lane);
  }
  return [element("h4", {}, say("script-swimlanes")), drawLanes(record, "swimlanes", [...lanes.values()])];
}

/** @type {(step: Step, previous: Step | undefined, tickNs: number) => string} */
function describeGap(step, previous, tickNs) {
  if (!previous) return "";
  const stepBackNs = previous.offsetNs - step.offsetNs;
  return stepBackNs > 0 ? say("script-step-back", { time: duration(stepBackNs) }) : measured(step.gapNs, tickNs);
}

/** @type {(record: TraceRecord, isMatch: (step: Step) => boolean) => HTMLElement[]} */
function drawStamps({ stamps, tickNs }, isMatch) {
  if (stamps.length === 0) return [];
  const headings = [
    ...[say("script-stamp"), say("script-ends-stage"), say("script-task")].map((name) => element("th", { class: "text" }, name)),
    ...[say("script-at"), say("script-gap")].map((name) => element("th", {}, name)),
  ];
  const rows = stamps.map((step, index) => {
    const stage = step.stage ? [element("i", { class: `swatch ${step.colour}` }), step.stage.text] : [];
    return element(
      "tr",
      { class: isMatch(step) ? "match" : "" },
      element("th", {}, step.stamp?.text ?? ""),
      element("td", { class: "text" }, ...stage),
      element("td", { class: "text", title: step.task.label }, step.task.name),
      element("td", {}, duration(step.offsetNs)),
      element("td", {}, describeGap(step, stamps[index - 1], tickNs)),
    );
  });
  const title = say("script-events");
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...headings)), element("tbody", {}, ...rows));
  const events = element("div", { class: "scroll events", tabindex: 0, role: "group", "aria-label": title }, table);
  return [element("details", stamps.some(isMatch) ? { open: "" } : {}, element("summary", {}, title), events)];
}

/** @type {(record: TraceRecord) => HTMLElement[]} */
function drawOwnTable({ ownTable }) {
  if (!ownTable) return [];
  const [title, ...headings] = ownTable.headings;
  const rows = ownTable.rows.map(([name, ...figures]) =>
    element("tr", {}, element("th", {}, name), ...figures.map((figure) => element("td", {}, figure))),
  );
  return [element("h4", {}, title), scrollingTable(title, headings, rows)];
}

/** @type {Record<string, string>} */
const OUTCOME_NAMES = {
  written: say("script-outcome-written"),
  error_routed: say("script-outcome-routed"),
  error_dropped: say("script-outcome-dropped"),
  truncated: say("script-outcome-truncated"),
  completed: say("script-outcome-completed"),
  failed: say("script-outcome-failed"),
};

/** @type {(record: TraceRecord) => HTMLElement} */
function drawFacts(record) {
  const facts = element("dl", { class: "facts" });
  /** @type {(name: string, value: string) => void} */
  const add = (name, value) => facts.append(element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  add(say("script-job"), record.job.text);
  if (record.number !== undefined) add(say("script-batch"), String(record.number));
  if (record.inputRows !== undefined) add(say("script-input-rows"), NUMBER.format(record.inputRows));
  add(say("script-table"), record.table.text);
  add(say("script-start"), zonedTime(record.startMs));
  add(say("script-outcome"), OUTCOME_NAMES[record.outcome]);
  if (record.stamps.length > 0) add(say("script-sink-task"), record.task.label);
  add(say("script-file"), record.line === null ? record.file.text : `${record.file.text}:${record.line}`);
  return facts;
}

/** @type {(record: TraceRecord) => HTMLElement} */
function drawRecordHead(record) {
  const latency = record.stages.length > 0 ? measured(record.latencyNs, record.tickNs) : say("script-no-latency");
  const download = button(say("script-download"), () => downloadRecord(record));
  return element("div", { class: "record-head" }, element("h3", {}, `${latency} · `, element("code", {}, record.id)), download);
}

/** @type {(record: TraceRecord, isMatch: PartFilter) => HTMLElement[]} */
const drawRecord = (record, isMatch) => [
  drawRecordHead(record),
  drawFacts(record),
  ...(record.remark ? [element("p", { class: "warning" }, record.remark)] : []),
  ...drawSpans(record, isMatch.span),
  ...drawWaterfall(record),
  ...drawSwimlanes(record),
  ...drawStamps(record, isMatch.step),
  ...drawOwnTable(record),
];
