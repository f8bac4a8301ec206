// Sorting and searching the tables of jobs, tables and tasks.

const BY_NAME = new Intl.Collator(undefined, { numeric: true });

/** @type {(table: HTMLElement, column: number) => void} */
function sortListing(table, column) {
  const headings = parts("thead th", table);
  const body = part("tbody", table);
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
  const direction = descending ? -1 : 1;
  keyed.sort((one, other) => direction * (isNumeric ? one.number - other.number : BY_NAME.compare(one.text, other.text)));
  body.replaceChildren(...keyed.map(({ row }) => row));
}

/** @type {(listing: HTMLElement) => void} */
function startListing(listing) {
  const table = part("table", listing);
  const caption = part("p", listing);
  parts("thead th", table).forEach((heading, column) => {
    const button = element("button", { type: "button" }, heading.textContent?.trim() ?? "");
    button.addEventListener("click", () => sortListing(table, column));
    heading.replaceChildren(button);
  });

  const label = say("script-search-in", { title: part("h2", listing).textContent ?? "" });
  const search = /** @type {HTMLInputElement} */ (
    element("input", { type: "search", placeholder: say("script-search"), "aria-label": label })
  );
  const fullCaption = caption.textContent;
  search.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    const rows = parts("tbody tr", table);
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
