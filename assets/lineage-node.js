// What stands below the graph: the chosen node's figures, relatives and columns.

const MOST_LINKS = 20;

/** @type {(node: GraphNode) => HTMLElement} */
function nodeLink(node) {
  const link = element("a", { href: "#lineage" }, node.name);
  link.addEventListener("click", (event) => {
    event.preventDefault();
    chooseNode(node);
  });
  return link;
}

/** @type {(label: string, nodes: GraphNode[], count?: number) => (HTMLElement | string)[]} */
function nodeLinks(label, nodes, count = nodes.length) {
  const links = nodes.slice(0, MOST_LINKS).map(nodeLink);
  const more = button(say("script-show-all", { count: NUMBER.format(nodes.length) }), () => {
    const rest = nodes.slice(MOST_LINKS).map(nodeLink);
    more.replaceWith(...rest);
    rest[0].focus();
  });
  const unheld = count > nodes.length ? say("script-lineage-rest", { count: NUMBER.format(count - nodes.length) }) : "";
  return [element("b", {}, label), ...links, nodes.length > links.length ? more : "", unheld];
}

/** The count is that of the whole graph, or says that it is not.
 * @type {(graph: Graph, choice: Choice, way: "upstream" | "downstream") => HTMLElement} */
function relatedDatasets(graph, choice, way) {
  const datasets = [...choice[way]].filter(isDataset);
  const counted = choice.chosen.reach?.[way === "upstream" ? 0 : 1];
  const number = NUMBER.format(counted ?? datasets.length);
  const isExact = counted !== undefined || graph.nodes.length === graph.total;
  const count = isExact ? number : say("script-lineage-at-least", { count: number });
  const label = way === "upstream" ? say("script-lineage-upstream", { count }) : say("script-lineage-downstream", { count });
  return element("p", { class: "links" }, ...nodeLinks(label, datasets, counted));
}

/** @type {(columns: DatasetColumn[]) => HTMLElement} */
function datasetColumnsTable(columns) {
  const rows = columns.map((column) => {
    const [name, sources] = typeof column === "string" ? [column, ""] : column;
    return element("tr", {}, element("th", {}, name), element("td", { class: "text" }, sources));
  });
  const headings = [say("script-lineage-column"), say("script-lineage-comes-from")];
  const table = scrollingTable(say("script-lineage-columns"), headings, rows);
  part("th:nth-child(2)", table).className = "text";
  return table;
}

/** @type {(graph: Graph, choice: Choice) => HTMLElement[]} */
function describeNode(graph, choice) {
  const node = choice.chosen;
  const description = [
    element("h3", {}, node.name, " ", element("small", { class: "quiet" }, node.namespace)),
    element("p", {}, appearance(node, choice.scope).figures),
    relatedDatasets(graph, choice, "upstream"),
    relatedDatasets(graph, choice, "downstream"),
  ];
  if (node.columns.length > 0) description.push(datasetColumnsTable(node.columns));
  if (node.unlistedColumns > 0) {
    description.push(element("p", { class: "quiet" }, say("script-lineage-unlisted", { count: node.unlistedColumns })));
  }
  return description;
}
