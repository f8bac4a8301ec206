// Shows titles at once and in the page's style. Without the script, the browser shows the same text.

const tooltip = element("div", { id: "tooltip", role: "status", hidden: "" });

/** @type {(text: string, x: number, y: number) => void} */
function showTooltip(text, x, y) {
  tooltip.hidden = text === "";
  tooltip.textContent = text;
  tooltip.style.left = "0";
  const { width, height } = tooltip.getBoundingClientRect();
  tooltip.style.left = `${Math.max(4, Math.min(x + 14, innerWidth - width - 20))}px`;
  tooltip.style.top = `${y + height + 24 > innerHeight ? y - height - 10 : y + 16}px`;
}

function hideTooltip() {
  tooltip.hidden = true;
}

/** Takes the title away from the browser the first time, so that it is not shown twice.
 * @type {(target: Element) => string} */
function tooltipOf(target) {
  const title = target.querySelector(":scope > title");
  const owner = title ? target : target.closest("[title], [data-tooltip]");
  const text = title?.textContent ?? owner?.getAttribute("title");
  if (owner && text) {
    owner.setAttribute("data-tooltip", text);
    owner.removeAttribute("title");
    title?.remove();
  }
  return owner?.getAttribute("data-tooltip") ?? "";
}

function startTooltips() {
  part("main").append(tooltip);
  document.addEventListener("pointermove", (event) => {
    if (!targetOf(event).closest(".heatmap, .stretches")) showTooltip(tooltipOf(targetOf(event)), event.clientX, event.clientY);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") hideTooltip();
  });
}
