// Draws the page from its state, and starts the other scripts.

/** So that a link still means this job's records when it is copied, or opened in another tab.
 * @type {(view: HTMLElement) => void} */
function addJobToLinks(view) {
  if (parts(".view").length === 1 || !view.dataset.job) return;
  for (const link of parts("a[href^='#records']", view)) {
    const { keys } = stateOf(link.getAttribute("href") ?? "");
    link.setAttribute("href", `#records?${withChanges(keys, { job: view.dataset.job })}`);
  }
}

/** A view is made interactive when it is first shown: there can be a hundred.
 * @type {(view: HTMLElement) => void} */
function showView(view) {
  parts(".view").forEach((other) => other.classList.toggle("current", other === view));
  if (!view.dataset.started) {
    view.dataset.started = "true";
    addJobToLinks(view);
    parts("table", view).forEach(labelCells);
    parts(".listing", view).forEach(startListing);
    parts(".heatmap", view).forEach(startHeatmap);
    parts(".story", view).forEach(startStory);
  }
  fitCharts(view);
}

/** The sections below the views say whose they are, and the top bar leads back to that job.
 * @type {(view: HTMLElement) => void} */
function nameJob(view) {
  const link = document.getElementById("current-job");
  if (!link) return;
  const job = view.dataset.job ?? "";
  link.hidden = job === "";
  filled(link, { href: `#${view.id}` }, []).textContent = job;
  for (const name of parts(".job-name")) name.textContent = job;
}

/** @type {(view: HTMLElement) => void} */
function showStamps(view) {
  /** @type {number[] | undefined} */
  const counts = view.dataset.stamps ? JSON.parse(view.dataset.stamps) : undefined;
  for (const [index, row] of parts("#stamps tbody tr").entries()) {
    const cell = part("td:last-child", row);
    cell.dataset.ofAllJobs ??= cell.textContent?.trim();
    cell.textContent = counts ? NUMBER.format(counts[index]) : (cell.dataset.ofAllJobs ?? "");
    row.hidden = counts?.[index] === 0;
  }
}

/** @type {(state: State) => void} */
function drawPage({ section, keys }) {
  const views = parts(".view");
  const view = views.find((candidate) => candidate.dataset.job === keys.get("job")) ?? views[0];
  hideTooltip();
  showView(view);
  nameJob(view);
  showStamps(view);
  for (const listing of parts(".listing", view)) showListing(listing, keys);
  for (const heatmap of parts(".heatmap", view)) showRegion(heatmap, keys);
  for (const story of parts(".story", view)) showStretch(story, keys);
  showLineage(view, keys);
  showExplorer(view, keys);
  for (const card of parts(".targeted")) card.classList.remove("targeted");
  document.getElementById(section)?.classList.add("targeted");
}

document.documentElement.classList.add("scripted");
parts("main > .card table").forEach(labelCells);
startTheme();
startTooltips();
startCharts();
startExplorer();
startLineage();
startAddress();
addEventListener("resize", () => fitCharts(currentView()));
