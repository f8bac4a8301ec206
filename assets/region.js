// Choosing a region of a chart's cells, by pointer, finger or keyboard.

/** @typedef {{column: number, row: number}} Cell */
/** @typedef {{first: number, last: number, low: number, high: number}} Region */
/** `cellAt` takes a point in the chart's own coordinates, and `within` gives the nearest cell that there is.
 * @typedef {{cellAt: (x: number, y: number) => Cell, within: (column: number, row: number) => Cell, start: Cell,
 *   boxOf: (region: Region) => Attributes, describe: (region: Region) => string, choose: (region: Region) => void}} Grid */

/** @type {(frame: HTMLElement) => SVGSVGElement} */
const chartOf = (frame) => /** @type {SVGSVGElement} */ (frame.querySelector("svg"));

/** A finger that moves further up or down than this, and less sideways, was scrolling. */
const MOST_TAP_PX = 10;

/** @type {(frame: HTMLElement, grid: Grid) => void} */
function startChoosing(frame, grid) {
  const svg = chartOf(frame);
  const plot = plotOf(svg);
  const cursor = shape("rect", { class: "cursor" });
  let current = grid.start;
  /** @type {Cell | undefined} */
  let anchor;
  /** @type {PointerEvent | undefined} */
  let press;

  function region() {
    const corner = anchor ?? current;
    const [first, last] = [corner.column, current.column].sort((one, other) => one - other);
    const [low, high] = [corner.row, current.row].sort((one, other) => one - other);
    return { first, last, low, high };
  }

  function show() {
    plot.append(filled(cursor, grid.boxOf(region()), []));
    const { right, bottom } = cursor.getBoundingClientRect();
    showTooltip(grid.describe(region()), right, bottom);
  }

  function hide() {
    anchor = undefined;
    cursor.remove();
    hideTooltip();
  }

  function choose() {
    const chosen = region();
    hide();
    grid.choose(chosen);
  }

  /** @type {(event: PointerEvent) => void} */
  function point(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM()?.inverse());
    current = grid.cellAt(x, y);
    show();
  }

  /** At the page's end the browser has nowhere to scroll, and may not cancel the swipe.
   * @type {(release: PointerEvent) => boolean} */
  function wasSwipe(release) {
    if (release.pointerType !== "touch" || !press) return false;
    return Math.abs(release.screenY - press.screenY) > Math.max(MOST_TAP_PX, Math.abs(release.screenX - press.screenX));
  }

  svg.addEventListener("pointermove", point);
  svg.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    anchor = undefined;
    point(event);
    [anchor, press] = [current, event];
    svg.setPointerCapture(event.pointerId);
  });
  svg.addEventListener("pointerup", (event) => (anchor && !wasSwipe(event) ? choose() : hide()));
  svg.addEventListener("pointerleave", hide);
  svg.addEventListener("pointercancel", hide);
  frame.addEventListener("focus", () => {
    if (frame.matches(":focus-visible")) show();
  });
  frame.addEventListener("blur", hide);
  frame.addEventListener("keydown", (event) => {
    /** @type {Record<string, number[] | undefined>} */
    const moves = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
    const move = moves[event.key];
    if (event.key === "Enter") choose();
    if (event.key === "Escape") hide();
    if (!move) return;
    event.preventDefault();
    anchor = event.shiftKey ? (anchor ?? current) : undefined;
    current = grid.within(current.column + move[0], current.row + move[1]);
    show();
  });
}
