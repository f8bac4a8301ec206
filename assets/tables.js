// Sorting and searching the tables of jobs, tables and tasks, by the keys `sort-NAME` and `search-NAME`.

const BY_NAME = new Intl.Collator(undefined, { numeric: true });

/** Each listing as it came, before any sort or search.
 * @type {Map<HTMLElement, {rows: HTMLElement[], extent: string, order: string}>} */
const FIRST_STATES = new Map();

/** On a phone a row is a block, and each figure has its heading above it.
 * @type {(table: HTMLElement) => void} */
function labelCells(table) {
  const headings = parts("thead th", table).map((heading) => heading.textContent?.trim() ?? "");
  for (const row of /** @type {HTMLTableElement} */ (table).tBodies[0].rows) {
    for (const cell of row.querySelectorAll("td:not([colspan])")) {
      cell.setAttribute("data-label", headings[/** @type {HTMLTableCellElement} */ (cell).cellIndex]);
    }
  }
}

/** @type {(rows: HTMLElement[], column: number) => boolean} */
const isNumeric = (rows, column) => rows[0].children[column].hasAttribute("data-n");

/** @type {(rows: HTMLElement[], column: number, isDescending: boolean) => HTMLElement[]} */
function sortedRows(rows, column, isDescending) {
  const keyed = rows.map((row) => {
    const cell = row.children[column];
    return { row, number: Number(cell.getAttribute("data-n")), text: cell.textContent ?? "" };
  });
  const direction = isDescending ? -1 : 1;
  const byNumber = isNumeric(rows, column);
  keyed.sort((one, other) => direction * (byNumber ? one.number - other.number : BY_NAME.compare(one.text, other.text)));
  return keyed.map(({ row }) => row);
}

/** A sort is the number of a column, from 1. A minus sign makes it descend.
 * @type {(listing: HTMLElement, keys: URLSearchParams) => void} */
function showListing(listing, keys) {
  const first = FIRST_STATES.get(listing);
  const sort = Number(keys.get(`sort-${listing.dataset.name}`));
  const typed = keys.get(`search-${listing.dataset.name}`) ?? "";
  const signature = `${sort} ${typed}`;
  if (!first || signature === (listing.dataset.shown ?? "0 ")) return;
  listing.dataset.shown = signature;

  const headings = parts("thead th", listing);
  const heading = headings[Math.abs(sort) - 1];
  for (const other of headings) other.removeAttribute("aria-sort");
  heading?.setAttribute("aria-sort", sort < 0 ? "descending" : "ascending");
  const rows = heading ? sortedRows(first.rows, Math.abs(sort) - 1, sort < 0) : first.rows;
  const column = { column: heading?.textContent ?? "" };
  const order = sort < 0 ? say("script-sorted-descending", column) : say("script-sorted-ascending", column);
  part(".order", listing).textContent = heading ? order : first.order;

  const wanted = typed.trim().toLowerCase();
  const found = rows.filter((row) => parts("th, .text", row).some((cell) => cell.textContent?.toLowerCase().includes(wanted)));
  const counts = { found: NUMBER.format(found.length), all: NUMBER.format(rows.length) };
  part("tbody", listing).replaceChildren(...found);
  const total = Number(listing.dataset.total);
  const cut = total > rows.length ? ` ${say("script-list-is-cut", { listed: counts.all, all: NUMBER.format(total) })}` : "";
  part(".extent", listing).textContent = wanted ? say("script-rows-found", counts) + cut : first.extent;
  /** @type {HTMLInputElement} */ (part("input", listing)).value = typed;
}

/** @type {(listing: HTMLElement) => void} */
function startListing(listing) {
  const rows = parts("tbody tr", listing);
  const textOf = (/** @type {string} */ selector) => part(selector, listing).textContent ?? "";
  FIRST_STATES.set(listing, { rows, extent: textOf(".extent"), order: textOf(".order") });
  const sortKey = `sort-${listing.dataset.name}`;
  const searchKey = `search-${listing.dataset.name}`;

  for (const [column, heading] of parts("thead th", listing).entries()) {
    const sortBy = () => {
      const { keys } = currentState();
      const present = Number(keys.get(sortKey));
      const natural = isNumeric(rows, column) ? -(column + 1) : column + 1;
      step(listing.id, withChanges(keys, { [sortKey]: String(present === natural ? -natural : natural) }));
    };
    heading.replaceChildren(button(heading.textContent?.trim() ?? "", sortBy));
  }

  const label = say("script-search-in", { title: textOf("h2") });
  const search = /** @type {HTMLInputElement} */ (
    element("input", { type: "search", placeholder: say("script-search"), "aria-label": label })
  );
  search.addEventListener("input", () => step(listing.id, withChanges(currentState().keys, { [searchKey]: search.value }), searchKey));
  part("p", listing).after(search);
  part(".scroll", listing).addEventListener("scroll", () => listing.classList.add("whole"));

  part("tbody", listing).addEventListener("click", (event) => {
    const isSelecting = getSelection()?.type === "Range";
    if (!targetOf(event).closest("a") && !isSelecting) targetOf(event).closest("tr")?.querySelector("a")?.click();
  });
}
