// A record's spans as a nested waterfall.

/** @type {(depth: number) => string} */
const indentStyle = (depth) => `padding-left: ${10 + 14 * Math.min(depth, 12)}px`;

/** It takes in the spans that start before the root or outlive it. `percentAt` is from a time to a place on it.
 * @typedef {{fromNs: number, toNs: number, percentAt: (offsetNs: number) => number}} SpanAxis */

/** @type {(spans: Span[]) => SpanAxis} */
function spanAxis(spans) {
  const underRoot = spans.filter((span) => !span.isOrphan);
  const fromNs = Math.min(...underRoot.map((span) => span.offsetNs));
  const toNs = Math.max(...underRoot.map((span) => span.offsetNs + span.durationNs));
  const lengthNs = toNs - fromNs || 1;
  return { fromNs, toNs, percentAt: (offsetNs) => Math.min(Math.max((100 * (offsetNs - fromNs)) / lengthNs, 0), 99.5) };
}

/** The times since the root's start, at both ends of the axis and in its middle.
 * @type {(axis: SpanAxis) => HTMLElement} */
function axisRow({ fromNs, toNs }) {
  const marks = [fromNs, Math.round((fromNs + toNs) / 2), toNs].map((ns) => element("span", {}, duration(ns)));
  const ruler = element("td", { class: "track" }, element("div", { class: "ruler" }, ...marks));
  return element("tr", { class: "axis" }, element("td"), ruler, element("td", { colspan: 2 }));
}

/** A span's first events: it can have hundreds.
 * @type {(span: Span) => Span["events"]} */
const shownEvents = (span) => span.events.slice(0, 8);

/** @type {(span: Span, percentAt: (offsetNs: number) => number) => SVGElement} */
function spanBar(span, percentAt) {
  const x = percentAt(span.offsetNs);
  const width = Math.max(percentAt(span.offsetNs + span.durationNs) - x, 0.5);
  const bar = shape("rect", { class: span.criticalNs > 0 ? span.colour : `${span.colour} faint`, x: `${x}%`, width: `${width}%` });
  const marks = shownEvents(span).map((event) =>
    shape("rect", { class: "event", x: `${percentAt(event.offsetNs)}%`, width: 2 }, shape("title", {}, event.name.text)),
  );
  return shape("svg", { class: "bar-cell", "aria-hidden": "true" }, bar, ...marks);
}

/** @type {(span: Span) => HTMLElement[]} */
function remarkRows(span) {
  const remarks = [];
  if (span.isOrphan && span.depth === 0) remarks.push(say("script-orphan"));
  if (span.error) remarks.push(span.error.text ? say("script-span-failed", { error: span.error.text }) : say("script-span-failed-silently"));
  for (const event of shownEvents(span)) remarks.push(`${duration(event.offsetNs)} · ${event.name.text}`);
  const style = indentStyle(span.depth + 1);
  return remarks.map((remark) => element("tr", { class: "remark" }, element("td", { colspan: 4, style }, remark)));
}

/** A trace with more spans opens on the few of each of these sorts that matter most. */
const MOST_UNFOLDED = 25;
const FEW_SPANS = 8;

/** Those with the most time on the critical path, the first failures and matches, and the parents that lead to the slowest.
 * @type {(spans: Span[], slowest: Span, isMatch: (span: Span) => boolean) => Set<Span>} */
function tellingSpans(spans, slowest, isMatch) {
  if (spans.length <= MOST_UNFOLDED) return new Set(spans);
  const critical = spans.filter((span) => span.criticalNs > 0).sort((one, other) => other.criticalNs - one.criticalNs);
  const byId = new Map(spans.map((span) => [span.id, span]));
  const parents = [];
  for (let span = byId.get(slowest.parentId ?? ""); span && parents.length < FEW_SPANS; span = byId.get(span.parentId ?? "")) parents.push(span);
  const sorts = [critical, spans.filter((span) => span.error), spans.filter(isMatch), parents];
  return new Set([spans[0], ...sorts.flatMap((sort) => sort.slice(0, FEW_SPANS))]);
}

/** One row that stands for those spans until it is opened.
 * @type {(spans: Span[], rowsOf: (span: Span) => HTMLElement[]) => HTMLElement} */
function foldRow(spans, rowsOf) {
  const row = element("tr", { class: "fold" });
  const open = button(say("script-folded-spans", { count: spans.length }), () => {
    const table = /** @type {HTMLElement} */ (row.closest("table"));
    row.replaceWith(...spans.flatMap(rowsOf));
    labelCells(table);
    table.parentElement?.focus({ preventScroll: true });
  });
  return filled(row, {}, [element("td", { colspan: 4, style: indentStyle(Math.min(...spans.map((span) => span.depth))) }, open)]);
}

/** @type {(record: TraceRecord, isMatch: (span: Span) => boolean) => HTMLElement[]} */
function drawSpans({ spans, unshownSpans, tickNs }, isMatch) {
  if (spans.length === 0) return [];
  const axis = spanAxis(spans);
  const slowest = spans.reduce((most, span) => (span.criticalNs > most.criticalNs ? span : most));
  const badge = element("b", { class: "badge" }, say("script-slowest-span"));
  /** @type {(span: Span) => HTMLElement[]} */
  const rowsOf = (span) => [
    element(
      "tr",
      { class: `span${span.error ? " failed" : ""}${isMatch(span) ? " match" : ""}${span === slowest ? " slowest" : ""}` },
      element("th", { style: indentStyle(span.depth) }, span.label, ...(span === slowest && spans.length > 1 ? [" ", badge] : [])),
      element("td", { class: "track" }, spanBar(span, axis.percentAt)),
      element("td", {}, measured(span.durationNs, tickNs)),
      element("td", {}, span.criticalNs > 0 ? duration(span.criticalNs) : ""),
    ),
    ...remarkRows(span),
  ];
  const telling = tellingSpans(spans, slowest, isMatch);
  const rows = [];
  for (let at = 0; at < spans.length; ) {
    const next = spans.findIndex((span, index) => index >= at && telling.has(span));
    const folded = spans.slice(at, next < 0 ? spans.length : next);
    rows.push(...(folded.length > 1 ? [foldRow(folded, rowsOf)] : rowsOf(spans[at])));
    at += Math.max(folded.length, 1);
  }
  const title = say("script-waterfall");
  const headings = [say("script-span"), say("script-timeline"), say("script-duration"), say("script-critical-path")];
  const drawn = [element("h4", {}, title), scrollingTable(title, headings, [axisRow(axis), ...rows])];
  if (unshownSpans > 0) drawn.push(element("p", { class: "quiet" }, say("script-more-spans", { count: unshownSpans })));
  return drawn;
}
