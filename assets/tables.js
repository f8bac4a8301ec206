// Sorting and searching the tables of jobs, tables and tasks.

const BY_NAME = new Intl.Collator(undefined, { numeric: true });

/** @type {(table: HTMLElement, column: number) => void} */
function sortListing(table, column) {
  const [headings, body] = [parts("thead th", table), part("tbody", table)];
  const rows = parts("tr", body);
  const isNumeric = rows[0].children[column].hasAttribute("data-n");
  const before = headings[column].getAttribute("aria-sort");
  const descending = before ? before === "ascending" : isNumeric;
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column].setAttribute("aria-sort", descending ? "descending" : "ascending");
  const keyed = rows.map((row) => {
    const cell = row.children[column];
    return { row, number: Number(cell.getAttribute("data-n")), text: cell.textContent ?? "" };
  });
  keyed.sort((a, b) => (descending ? -1 : 1) * (isNumeric ? a.number - b.number : BY_NAME.compare(a.text, b.text)));
  body.replaceChildren(...keyed.map(({ row }) => row));
}

/** @type {(listing: HTMLElement) => void} */
function startListing(listing) {
  const [table, caption] = [part("table", listing), part("p", listing)];
  parts("thead th", table).forEach((heading, column) => {
    const button = element("button", { type: "button" }, heading.textContent?.trim() ?? "");
    button.addEventListener("click", () => sortListing(table, column));
    heading.replaceChildren(button);
  });

  const label = `${pick("Search", "搜索")}: ${part("h2", listing).textContent}`;
  const search = /** @type {HTMLInputElement} */ (
    element("input", { type: "search", placeholder: pick("Search", "搜索"), "aria-label": label })
  );
  const fullCaption = caption.textContent;
  search.addEventListener("input", () => {
    const [wanted, rows] = [search.value.trim().toLowerCase(), parts("tbody tr", table)];
    for (const row of rows) {
      row.hidden = !parts("th, .text", row).some((cell) => cell.textContent?.toLowerCase().includes(wanted));
    }
    const found = rows.filter((row) => !row.hidden).length;
    listing.classList.toggle("whole", wanted !== "");
    caption.textContent = wanted ? say("script-rows-found", { found, all: rows.length }) : fullCaption;
  });
  caption.after(search);
  part(".scroll", listing).addEventListener("scroll", () => listing.classList.add("whole"));

  part("tbody", table).addEventListener("click", (event) => {
    const isSelecting = getSelection()?.type === "Range";
    if (!targetOf(event).closest("a") && !isSelecting) targetOf(event).closest("tr")?.querySelector("a")?.click();
  });
}
