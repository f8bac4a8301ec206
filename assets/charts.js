// Fits the charts to a narrow screen. Shrinking one whole would shrink its text, so only its plot is narrowed.

/** A chart may shrink this far as it is. */
const LEAST_SCALE = 0.92;
const LABEL_GAP = 6;

/** The group that holds a chart's shapes, in the coordinates that the chart was drawn in.
 * @type {(svg: SVGSVGElement) => SVGGElement} */
function plotOf(svg) {
  if (!svg.querySelector(".plot")) svg.prepend(shape("g", { class: "plot" }, ...svg.querySelectorAll("path")));
  return /** @type {SVGGElement} */ (svg.querySelector(".plot"));
}

/** Where a label or a dot was drawn.
 * @type {(mark: SVGElement) => number} */
function drawnX(mark) {
  mark.dataset.x ??= mark.getAttribute("x") ?? mark.getAttribute("cx") ?? "0";
  return Number(mark.dataset.x);
}

/** Moves in those that pass the edge, and hides those that run into an earlier one.
 * @type {(labels: SVGTextElement[], width: number) => void} */
function tidyLabels(labels, width) {
  const boxes = labels.map((label) => label.getBBox());
  /** @type {DOMRect[]} */
  const kept = [];
  for (const [index, label] of labels.entries()) {
    const { x, y, width: length, height } = boxes[index];
    const shift = Math.max(-x, Math.min(0, width - x - length));
    const box = new DOMRect(x + shift, y, length, height);
    const touches = (/** @type {DOMRect} */ other) =>
      box.left < other.right + LABEL_GAP && other.left < box.right + LABEL_GAP && Math.abs(other.y - y) < 0.8 * height;
    label.setAttribute("x", String(Number(label.getAttribute("x")) + shift));
    if (kept.some(touches)) label.style.display = "none";
    else kept.push(box);
  }
}

/** @type {(svg: SVGSVGElement, room: number) => void} */
function fitChart(svg, room) {
  const [left, right, drawnWidth] = (svg.dataset.plot ?? "").split(" ").map(Number);
  const isNarrowed = room < LEAST_SCALE * drawnWidth;
  const width = isNarrowed ? room : drawnWidth;
  if (room === 0 || width === svg.viewBox.baseVal.width) return;

  const labels = [...svg.querySelectorAll("text")];
  for (const label of labels) label.style.removeProperty("display");
  // The margins were laid out for the widest font that a reader might have.
  const inMargin = labels.filter((label) => drawnX(label) < left);
  const widestInMargin = Math.max(0, ...inMargin.map((label) => label.getComputedTextLength()));
  const newLeft = isNarrowed ? Math.min(left, widestInMargin + 2 * LABEL_GAP) : left;
  const newRight = width - (drawnWidth - right) * (isNarrowed ? 0.7 : 1);
  const scale = (newRight - newLeft) / (right - left);

  svg.viewBox.baseVal.width = width;
  plotOf(svg).setAttribute("transform", `translate(${newLeft}) scale(${scale} 1) translate(${-left})`);
  for (const mark of [...labels, ...svg.querySelectorAll("circle")]) {
    const x = drawnX(mark);
    const inPlot = Math.min(Math.max(x, left), right);
    mark.setAttribute(mark.tagName === "text" ? "x" : "cx", String(newLeft + (inPlot - left) * scale + x - inPlot));
  }
  if (isNarrowed) tidyLabels(labels, width);
}

/** @type {(view: HTMLElement) => void} */
function fitCharts(view) {
  const charts = /** @type {SVGSVGElement[]} */ ([...view.querySelectorAll("svg.chart")]);
  const rooms = charts.map((svg) => svg.clientWidth);
  charts.forEach((svg, index) => fitChart(svg, rooms[index]));
}

/** A column of a chart opens its record. `src/render/charts/columns.rs` puts the id in its last class. */
function startCharts() {
  document.addEventListener("click", (event) => {
    const id = targetOf(event).closest(".opens")?.classList.item(2)?.replace("record-", "");
    if (id) followLink(`#records?record=${id.padStart(32, "0")}`);
  });
}
