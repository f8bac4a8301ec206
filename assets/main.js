// Follows the address, switches the theme, and starts the other scripts.

/** A view is made interactive when it is first shown: there can be a hundred.
 * @type {(view: HTMLElement) => void} */
function showView(view) {
  parts(".view").forEach((other) => other.classList.toggle("current", other === view));
  if (view.dataset.started) return;
  view.dataset.started = "true";
  parts(".listing", view).forEach(startListing);
  parts(".heatmap", view).forEach(startHeatmap);
}

function followAddress() {
  const views = parts(".view");
  const filters = selection();
  const id = location.hash.slice(1).split("?")[0];
  const target = document.getElementById(id);
  const named = target?.closest(".view") ?? views.find((view) => view.dataset.job === filters.get("job"));
  const staysInView = target !== null && !location.hash.includes("?");
  const view = /** @type {HTMLElement} */ (named ?? (staysInView ? document.querySelector(".view.current") : null) ?? views[0]);
  showView(view);
  if (filters.size === 0 && !location.hash.includes("?") && view.dataset.job && views.length > 1) filters.set("job", view.dataset.job);
  fillForm(filters);
  showRecords(filters);
  if (target === view) scrollTo(0, 0);
  else target?.scrollIntoView();
  if (id === "records") target?.focus({ preventScroll: true });
}

function startTheme() {
  const button = part("#theme");
  const setDark = (/** @type {boolean} */ isDark) => button.setAttribute("aria-pressed", String(isDark));
  setDark(matchMedia("(prefers-color-scheme: dark)").matches);
  button.addEventListener("click", () => {
    const isDark = button.getAttribute("aria-pressed") !== "true";
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    setDark(isDark);
  });
}

document.documentElement.classList.add("scripted");
startTheme();
startTooltips();
startExplorer();
startLineage();
followAddress();
addEventListener("hashchange", followAddress);
document.addEventListener("click", (event) => {
  const link = targetOf(event).closest(".view a[href^='#records?']");
  if (!link) return;
  event.preventDefault();
  openRecords(link, new URLSearchParams(link.getAttribute("href")?.split("?")[1]));
});
