// One record in full: its waterfall, its swimlanes, its events and its JSON.

/** @typedef {{id: string, label: string}} Task */
/** `offsetNs` is the stamp's own time from the first. `elapsedNs` sums the gaps, in which a step back counts as 0.
 * @typedef {{stamp: string, component: string, stage: string, colour: string, task: Task, offsetNs: number,
 *   gapNs: number, elapsedNs: number}} Step */
/** @typedef {{id: string, job: string, table: string, task: Task, file: string, line: number, outcome: string,
 *   startNs: bigint, startMs: number, tickNs: number, latencyNs: number, steps: Step[], anatomy?: Anatomy}} TraceRecord */

/** @type {(record: TraceRecord) => string} */
const recordLabel = ({ anatomy, job, table }) => (anatomy?.batch === undefined ? table : `${job} #${anatomy.batch}`);

/** @type {(record: TraceRecord, steps: Step[]) => SVGElement} */
function stageBars(record, steps) {
  const percent = (/** @type {number} */ ns) => (100 * ns) / (record.latencyNs || 1);
  const bars = steps.map((step) => {
    const width = Math.max(percent(step.gapNs), 0.3);
    const x = Math.min(percent(step.elapsedNs - step.gapNs), 100 - width);
    const title = shape("title", {}, `${step.stage}: ${exactDuration(step.gapNs, record.tickNs)}`);
    return shape("rect", { class: step.colour, x: `${x}%`, width: `${width}%` }, title);
  });
  return shape("svg", { class: "bar-cell", "aria-hidden": "true" }, ...bars);
}

/** @type {(record: TraceRecord, name: string, lanes: [string, Step[]][]) => HTMLElement} */
function drawLanes(record, name, lanes) {
  const rows = lanes.flatMap(([label, steps]) => {
    const totalNs = steps.reduce((sum, step) => sum + step.gapNs, 0);
    return [element("span", {}, label), stageBars(record, steps), element("span", {}, shortDuration(totalNs, record.tickNs))];
  });
  const ends = ["0", shortDuration(record.latencyNs, record.tickNs)].map((text) => element("span", {}, text));
  return element("div", { class: `lanes ${name}` }, ...rows, element("span"), element("div", { class: "ruler" }, ...ends));
}

/** A lane for each task, and one for each queue: while a row waits, no task has it.
 * @type {(stages: Step[]) => [string, Step[]][]} */
function swimlanes(stages) {
  /** @type {Map<string, Step[]>} */
  const lanes = new Map();
  for (const step of stages) {
    const lane = step.stamp === "QUEUE_OUT" ? step.stage : `${pick("task", "任务")} ${step.task.id}`;
    lanes.set(lane, [...(lanes.get(lane) ?? []), step]);
  }
  return [...lanes];
}

/** @type {(record: TraceRecord, isMatch: (step: Step) => boolean) => HTMLElement} */
function drawEvents(record, isMatch) {
  const names = [pick("Stamp", "时间戳"), pick("Ends stage", "结束的阶段"), pick("Task", "任务"), pick("At", "时刻"), pick("Gap", "间隔")];
  const headings = names.map((name, column) => element("th", { class: column < 3 ? "text" : "" }, name));
  const rows = record.steps.map((step, index) => {
    const stepBackNs = index > 0 ? record.steps[index - 1].offsetNs - step.offsetNs : 0;
    const gap = stepBackNs > 0 ? `0 (${pick("clock", "时钟")} −${exactDuration(stepBackNs)})` : exactDuration(step.gapNs, record.tickNs);
    return element(
      "tr",
      { class: isMatch(step) ? "match" : "" },
      element("th", {}, step.stamp),
      element("td", { class: "text" }, ...(index > 0 ? [element("i", { class: `swatch ${step.colour}` }), step.stage] : [])),
      element("td", { class: "text", title: step.task.label }, step.task.id),
      element("td", {}, exactDuration(step.offsetNs)),
      element("td", {}, index > 0 ? gap : ""),
    );
  });
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...headings)), element("tbody", {}, ...rows));
  return element("div", { class: "scroll events", tabindex: 0, role: "group", "aria-label": pick("Events", "事件") }, table);
}

/** The keys of `export --format jsonl`.
 * @type {(record: TraceRecord) => void} */
function downloadRecord(record) {
  const { id, job, table, task, file, line, outcome, steps, anatomy } = record;
  const json = {
    trace_id: id,
    latency_ms: steps.length > 1 ? record.latencyNs / 1e6 : null,
    ...{ file, line, job, table, task: task.id, start: new Date(record.startMs).toISOString(), outcome },
    stages: steps.slice(1).map((step) => ({ name: step.stage, duration_ms: step.gapNs / 1e6 })),
    stamps: (anatomy ? [] : steps).map((step) => ({
      name: step.stamp,
      task: step.task.id,
      time_unix_nano: String(record.startNs + BigInt(step.offsetNs)),
    })),
    batch: anatomy?.batch,
    spans: anatomy?.spans.map(({ label, depth, offsetNs, durationNs, criticalNs, error = null }) => ({
      ...{ name: label, depth, start_unix_nano: String(record.startNs + BigInt(offsetNs)) },
      ...{ duration_ms: durationNs / 1e6, critical_ms: criticalNs / 1e6, error },
    })),
  };
  const href = URL.createObjectURL(new Blob([`${JSON.stringify(json, null, 2)}\n`], { type: "application/json" }));
  element("a", { href, download: `trace-${id}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {(record: TraceRecord, isMatch: (step: Step) => boolean) => HTMLElement[]} */
function drawRecord(record, isMatch) {
  const download = element("button", { type: "button" }, pick("Download JSON", "下载 JSON"));
  download.addEventListener("click", () => downloadRecord(record));
  /** @type {Record<string, string>} */
  const outcomes = {
    written: pick("written", "已写入"),
    error_routed: pick("failed, routed", "失败，已转发"),
    error_dropped: pick("failed, dropped", "失败，已丢弃"),
    truncated: pick("truncated", "被截断"),
    completed: pick("completed", "已完成"),
    failed: pick("failed", "失败"),
  };
  const { anatomy } = record;
  const facts = [
    [term("Job", "作业"), record.job],
    ...(anatomy?.batch === undefined ? [] : [[pick("Batch", "批次"), String(anatomy.batch)], [pick("Input rows", "输入行数"), NUMBER.format(anatomy.rows ?? 0)]]),
    [term("Table", anatomy ? "表名" : "表"), record.table],
    [pick("Start", "开始时间"), `${utcTime(record.startMs)} UTC`],
    [pick("Outcome", "结果"), outcomes[record.outcome]],
    ...(anatomy ? [] : [[pick("Sink task", "写入任务"), record.task.label]]),
    [pick("File", "文件"), `${record.file}:${record.line}`],
  ].map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  const stages = record.steps.slice(1);
  const latency = stages.length > 0 ? exactDuration(record.latencyNs, record.tickNs) : pick("No latency", "无延迟数据");
  const head = [
    element("div", { class: "record-head" }, element("h3", {}, `${latency} · `, element("code", {}, record.id)), download),
    element("dl", { class: "facts" }, ...facts),
  ];
  const waterfall = [
    element("h4", {}, anatomy?.spans.length ? pick("Time on the critical path", "关键路径上的耗时") : pick("Waterfall", "瀑布图")),
    drawLanes(record, "waterfall", stages.map((step) => [step.stage, [step]])),
  ];
  if (anatomy) return [...head, ...drawSpans(record, anatomy), ...waterfall, ...drawOperators(anatomy)];
  const charts = [...waterfall, element("h4", {}, pick("Swimlanes", "泳道图")), drawLanes(record, "swimlanes", swimlanes(stages))];
  return [...head, ...(stages.length > 0 ? charts : []), element("h4", {}, pick("Events", "事件")), drawEvents(record, isMatch)];
}
