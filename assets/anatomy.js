// What a record that is not a row adds: a trace's nested waterfall, or a batch's state operators.

/** @typedef {{error?: string | null, events?: [offsetNs: number, text: string][], orphan?: boolean}} Remarks */
/** @typedef {[label: number, depth: number, offsetNs: number, durationNs: number, criticalNs: number, remarks?: Remarks]} PackedSpan */
/** @typedef {{batch?: number, rows?: number, operators?: string[][], spans?: PackedSpan[], unshown?: number}} PackedAnatomy */
/** @typedef {{label: string, colour: string, depth: number, offsetNs: number, durationNs: number, criticalNs: number} & Remarks} Span */
/** @typedef {{batch?: number, rows?: number, operators: string[][], spans: Span[], unshown: number}} Anatomy */

/** @type {(packed: PackedAnatomy, labels: string[][]) => Anatomy} */
function unpackAnatomy({ batch, rows, operators = [], spans = [], unshown = 0 }, labels) {
  const unpacked = spans.map(([index, depth, offsetNs, durationNs, criticalNs, remarks]) => {
    const [label, colour] = labels[index];
    return { label, colour, depth, offsetNs, durationNs, criticalNs, ...remarks };
  });
  return { batch, rows, operators, spans: unpacked, unshown };
}

/** @type {(name: string, headings: string[], rows: HTMLElement[]) => HTMLElement} */
function scrollingTable(name, headings, rows) {
  const head = element("thead", {}, element("tr", {}, ...headings.map((heading) => element("th", {}, heading))));
  const table = element("table", {}, head, element("tbody", {}, ...rows));
  return element("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": name }, table);
}

/** The axis takes in the spans that start before the root or outlive it.
 * @type {(record: TraceRecord, spans: Span[]) => HTMLElement[]} */
function spanRows(record, spans) {
  const own = spans.filter((span) => !span.orphan);
  const fromNs = Math.min(...own.map((span) => span.offsetNs));
  const lengthNs = Math.max(...own.map((span) => span.offsetNs + span.durationNs)) - fromNs || 1;
  const at = (/** @type {number} */ ns) => Math.min(Math.max((100 * (ns - fromNs)) / lengthNs, 0), 99.5);
  return spans.flatMap((span) => {
    const [x, events] = [at(span.offsetNs), span.events ?? []];
    const width = Math.max(at(span.offsetNs + span.durationNs) - x, 0.5);
    const bar = shape("rect", { class: `${span.colour}${span.criticalNs > 0 ? "" : " faint"}`, x: `${x}%`, width: `${width}%` });
    const marks = events.map(([ns, text]) => shape("rect", { class: "event", x: `${at(ns)}%`, width: 2 }, shape("title", {}, text)));
    const indent = (/** @type {number} */ depth) => `padding-left: ${10 + 14 * Math.min(depth, 12)}px`;
    const row = element(
      "tr",
      { class: span.error ? "span failed" : "span" },
      element("th", { style: indent(span.depth) }, span.label),
      element("td", { class: "track" }, shape("svg", { class: "bar-cell", "aria-hidden": "true" }, bar, ...marks)),
      element("td", { title: exactDuration(span.durationNs) }, shortDuration(span.durationNs, record.tickNs)),
      element("td", {}, span.criticalNs > 0 ? shortDuration(span.criticalNs) : ""),
    );
    const remarks = [
      ...(span.orphan && span.depth === 0 ? [pick("Not under the root.", "不属于根 Span。")] : []),
      ...(span.error ? [`${pick("Failed:", "失败：")} ${span.error}`] : []),
      ...events.map(([ns, text]) => `${exactDuration(ns)} · ${text}`),
    ];
    const cell = (/** @type {string} */ text) => element("td", { colspan: 4, style: indent(span.depth + 1) }, text);
    return [row, ...remarks.map((text) => element("tr", { class: "remark" }, cell(text)))];
  });
}

/** @type {(record: TraceRecord, anatomy: Anatomy) => HTMLElement[]} */
function drawSpans(record, { spans, unshown }) {
  if (spans.length === 0) return [];
  const title = pick("Waterfall", "瀑布图");
  const headings = [term("Stage", "阶段"), pick("Timeline", "时间线"), pick("Duration", "耗时"), pick("Critical path", "关键路径")];
  const more = element("p", { class: "quiet" }, pick(`Shorter spans not shown: ${unshown}`, `未显示的较短 Span：${unshown}`));
  return [element("h4", {}, title), scrollingTable(title, headings, spanRows(record, spans)), ...(unshown > 0 ? [more] : [])];
}

/** @type {(anatomy: Anatomy) => HTMLElement[]} */
function drawOperators({ operators }) {
  if (operators.length === 0) return [];
  const title = pick("State operators (times are sums over tasks)", "状态算子（耗时为所有任务之和）");
  const headings = pick("Operator Rows Updated Removed Dropped Update Removal Commit Memory", "算子 总行数 更新 删除 丢弃 更新耗时 清理耗时 提交耗时 内存");
  const rows = operators.map((cells) => element("tr", {}, ...cells.map((cell, column) => element(column ? "td" : "th", {}, cell))));
  return [element("h4", {}, title), scrollingTable(title, headings.split(" "), rows)];
}
