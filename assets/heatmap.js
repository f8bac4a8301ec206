// Pointing at the heatmap's cells, and choosing a region of it.

/** @typedef {{top: number, bottom: number, lowNs: number, highNs: number, label: string}} HeatmapRow */
/** @typedef {{startMs: number, widthMs: number, left: number, right: number, rows: HeatmapRow[], counts: number[][]}} Cells */

/** @type {(frame: HTMLElement) => Cells} */
const cellsOf = (frame) => JSON.parse(part("script", frame).textContent ?? "");

/** Outlines the region that the filters have.
 * @type {(frame: HTMLElement, keys: URLSearchParams) => void} */
function showRegion(frame, keys) {
  frame.querySelector(".region")?.remove();
  const { from, to, min, max } = regionOf(keys);
  if (!(from < to)) return;
  const { startMs, widthMs, left, right, rows, counts } = cellsOf(frame);
  const inside = rows.filter((row) => !(row.lowNs / MILLISECOND_NS < min || row.highNs / MILLISECOND_NS > max));
  if (inside.length === 0) return;
  /** @type {(ms: number) => number} */
  const xAt = (ms) => left + (right - left) * Math.min(Math.max((ms - startMs) / (widthMs * counts.length), 0), 1);
  const y = inside[inside.length - 1].top;
  const box = { x: xAt(from), y, width: xAt(to) - xAt(from), height: inside[0].bottom - y };
  plotOf(chartOf(frame)).append(shape("rect", { class: "region", ...box }));
}

/** The filters that select a region's records, with how many there are.
 * @type {(cells: Cells, region: Region) => Record<string, number>} */
function filtersOfRegion({ startMs, widthMs, rows, counts }, { first, last, low, high }) {
  const inside = counts.slice(first, last + 1).flatMap((column) => column.slice(low, high + 1));
  return {
    from: startMs + first * widthMs,
    to: startMs + (last + 1) * widthMs,
    min: rows[low].lowNs / MILLISECOND_NS,
    max: rows[high].highNs / MILLISECOND_NS,
    of: inside.reduce((sum, records) => sum + records, 0),
  };
}

/** @type {(frame: HTMLElement) => void} */
function startHeatmap(frame) {
  const cells = cellsOf(frame);
  const { left, right, rows, counts } = cells;
  const columnWidth = (right - left) / counts.length;
  // The first row is for zeros, and has no height where there are none.
  const firstRow = rows[0].top === rows[0].bottom ? 1 : 0;
  /** @type {Grid["within"]} */
  const within = (column, row) => ({ column: clamp(column, 0, counts.length - 1), row: clamp(row, firstRow, rows.length - 1) });
  startChoosing(frame, {
    start: within(0, counts[0].length - 1),
    within,
    cellAt(x, y) {
      const row = rows.findIndex(({ top }, index) => index >= firstRow && y >= top);
      return within(Math.floor((x - left) / columnWidth), row < 0 ? rows.length : row);
    },
    boxOf: ({ first, last, low, high }) => ({
      x: left + first * columnWidth,
      y: rows[high].top,
      width: (last - first + 1) * columnWidth,
      height: rows[low].bottom - rows[high].top,
    }),
    describe(region) {
      const { from, to, of } = filtersOfRegion(cells, region);
      const { low, high } = region;
      const latency = low === high ? rows[low].label : durationRange(rows[low].lowNs, rows[high].highNs);
      return `${zonedRange(from, to)}\n${latency}\n${say("script-heatmap-count", { count: NUMBER.format(of) })}`;
    },
    choose(region) {
      // The heatmap counts all records, so its list has no other filter.
      const filters = Object.entries(filtersOfRegion(cells, region)).map(([key, value]) => [key, String(value)]);
      goTo("records", withChanges(without(currentState().keys, [...FILTER_KEYS, ...FLEETING_KEYS]), Object.fromEntries(filters)));
    },
  });
}
