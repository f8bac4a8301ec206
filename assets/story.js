// Choosing a stretch of a job's timeline, which the key `stretch` keeps. `src/render/html/story.rs` writes its data.

/** @typedef {[name: string, share: number]} Share */
/** @typedef {[rowsPerSecond: number | null, uses: Share[], calls: Share[]]} StoryColumn */
/** @typedef {{startMs: number, widthMs: number, columns: StoryColumn[], nouns: Record<string, string>}} Story */

const MOST_SHARES = 4;

/** @type {(figure: HTMLElement) => Story} */
const storyOf = (figure) => JSON.parse(part("script", figure).textContent ?? "");

/** The mean over the columns, the largest first.
 * @type {(columns: Share[][]) => Share[]} */
function meanShares(columns) {
  /** @type {Map<string, number>} */
  const means = new Map();
  for (const [name, share] of columns.flat()) means.set(name, (means.get(name) ?? 0) + share / columns.length);
  const largest = [...means].sort(([, one], [, other]) => other - one).slice(0, MOST_SHARES);
  return largest.filter(([, share]) => share >= 0.005);
}

/** @type {(story: Story, first: number, last: number) => {fromMs: number, toMs: number, title: string, uses: Share[], calls: Share[]}} */
function stretchOf({ startMs, widthMs, columns }, first, last) {
  const chosen = columns.slice(first, last + 1);
  const [fromMs, toMs] = [startMs + first * widthMs, startMs + (last + 1) * widthMs];
  const rate = chosen.reduce((sum, [rowsPerSecond]) => sum + (rowsPerSecond ?? NaN), 0) / chosen.length;
  const rateText = Number.isNaN(rate) ? [] : [say("script-stretch-rate", { rate: NUMBER.format(Number(rate.toPrecision(3))) })];
  const unitMs = toMs - fromMs < 2_000 ? 100 : 1_000;
  const title = [zonedRange(Math.round(fromMs / unitMs) * unitMs, Math.round(toMs / unitMs) * unitMs), ...rateText].join(" · ");
  return { fromMs, toMs, title, uses: meanShares(chosen.map(([, uses]) => uses)), calls: meanShares(chosen.map(([, , calls]) => calls)) };
}

/** @type {(share: number) => string} */
const wholePercent = (share) => `${Math.round(100 * share)}%`;

/** @type {(figure: HTMLElement, first: number, last: number) => Attributes} */
function stretchBox(figure, first, last) {
  const svg = chartOf(figure);
  const [left, right] = (svg.dataset.plot ?? "").split(" ").map(Number);
  const width = (right - left) / storyOf(figure).columns.length;
  return { x: left + first * width, y: 18, width: (last - first + 1) * width, height: svg.viewBox.baseVal.height - 40 };
}

/** @type {(figure: HTMLElement, keys: URLSearchParams) => void} */
function showStretch(figure, keys) {
  const story = storyOf(figure);
  const { low, high } = rangeOf(keys, "stretch");
  const panel = part(".stretch", figure);
  figure.querySelector(".region")?.remove();
  if (!(story.columns[low] && story.columns[high] && low <= high)) return panel.replaceChildren();
  plotOf(chartOf(figure)).append(shape("rect", { class: "region", ...stretchBox(figure, low, high) }));

  const { fromMs, toMs, title, uses, calls } = stretchOf(story, low, high);
  /** @type {(heading: string, entries: HTMLElement[]) => HTMLElement[]} */
  const line = (heading, entries) => (entries.length > 0 ? [element("p", { class: "links" }, element("span", { class: "quiet" }, heading), ...entries)] : []);
  const useEntries = uses.map(([name, share]) => element("span", {}, element("i", { class: `swatch use-${name}` }), `${story.nouns[name]} ${wholePercent(share)}`));
  const callEntries = calls.map(([name, share]) => element("span", {}, element("code", {}, name), ` ${wholePercent(share)}`));
  const filters = withChanges(new URLSearchParams({ during: `${fromMs}..${toMs}` }), { job: parts(".view").length > 1 ? figure.dataset.job : null });
  const hasRecords = RECORDS.some(recordFilter(filters));
  const records = hasRecords ? [element("a", { href: `#records?${filters}` }, say("script-stretch-records"))] : [];
  const close = button(say("script-stretch-close"), () => step(figure.id, without(currentState().keys, ["stretch"])));
  panel.replaceChildren(
    element("p", { class: "links" }, element("b", {}, title), ...records, close),
    ...line(say("script-stretch-time"), useEntries),
    ...line(say("script-stretch-calls"), callEntries),
  );
}

/** @type {(figure: HTMLElement) => void} */
function startStory(figure) {
  const story = storyOf(figure);
  const { x: left, width } = stretchBox(figure, 0, 0);
  /** @type {(column: number) => Cell} */
  const within = (column) => ({ column: clamp(column, 0, story.columns.length - 1), row: 0 });
  startChoosing(part(".stretches", figure), {
    start: within(0),
    within,
    cellAt: (x) => within(Math.floor((x - Number(left)) / Number(width))),
    boxOf: ({ first, last }) => stretchBox(figure, first, last),
    describe({ first, last }) {
      const { title, uses } = stretchOf(story, first, last);
      return [title, ...uses.map(([name, share]) => `${story.nouns[name]} ${wholePercent(share)}`)].join("\n");
    },
    choose({ first, last }) {
      step(figure.id, withChanges(currentState().keys, { stretch: `${first}..${last}` }));
      part(".stretch", figure).scrollIntoView({ block: "nearest" });
    },
  });
}
