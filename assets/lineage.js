// The lineage graph: the whole of a small one, or the neighbourhood of the chosen node.
// `src/render/html/lineage/data.rs` writes the data, with the node to start from first.

/** A name, or a name and its sources.
 * @typedef {string | string[]} DatasetColumn */
/** @typedef {[classes: string, name: string, namespace: string, layer: number, rank: number, lines: string[], figures: string,
 *   columns: DatasetColumn[], unlistedColumns: number]} PackedNode */
/** Each edge is three numbers: from, to, and 1 if it is derived.
 * @typedef {{box: number[], step: number[], most: number, nodes: PackedNode[], edges: number[]}} PackedGraph */

/** @typedef {{classes: string, name: string, namespace: string, layer: number, rank: number, lines: string[], figures: string,
 *   columns: DatasetColumn[], unlistedColumns: number, upstream: GraphNode[], downstream: GraphNode[]}} GraphNode */
/** @typedef {{from: GraphNode, to: GraphNode, isDerived: boolean}} GraphEdge */
/** @typedef {{width: number, height: number}} BoxSize */
/** @typedef {{box: BoxSize, layerStep: number, rankStep: number, mostDrawn: number, nodes: GraphNode[], edges: GraphEdge[]}} Graph */
/** @typedef {{chosen: GraphNode, upstream: Set<GraphNode>, downstream: Set<GraphNode>}} Choice */
/** @typedef {(node: GraphNode) => void} Choose */

const MOST_IN_A_LAYER = 12;
const MOST_LINKS = 20;

/** @type {(packed: PackedNode) => GraphNode} */
function unpackNode([classes, name, namespace, layer, rank, lines, figures, columns, unlistedColumns]) {
  return { classes, name, namespace, layer, rank, lines, figures, columns, unlistedColumns, upstream: [], downstream: [] };
}

/** @type {(packed: PackedGraph) => Graph} */
function unpackGraph(packed) {
  const nodes = packed.nodes.map(unpackNode);
  const edges = [];
  for (let at = 0; at < packed.edges.length; at += 3) {
    const from = nodes[packed.edges[at]];
    const to = nodes[packed.edges[at + 1]];
    edges.push({ from, to, isDerived: packed.edges[at + 2] === 1 });
    from.downstream.push(to);
    to.upstream.push(from);
  }
  const box = { width: packed.box[0], height: packed.box[1] };
  return { box, layerStep: packed.step[0], rankStep: packed.step[1], mostDrawn: packed.most, nodes, edges };
}

/** The other nodes that way, the nearest first.
 * @type {(start: GraphNode, way: "upstream" | "downstream", admit?: (node: GraphNode) => boolean) => Set<GraphNode>} */
function reach(start, way, admit = () => true) {
  const found = new Set([start]);
  // A set visits what is added to it on the way.
  for (const node of found) {
    for (const next of node[way]) {
      if (!found.has(next) && admit(next)) found.add(next);
    }
  }
  found.delete(start);
  return found;
}

/** The nodes to draw. Each side of the chosen one gets half of the room.
 * @type {(graph: Graph, chosen: GraphNode) => GraphNode[]} */
function neighbourhood(graph, chosen) {
  if (graph.nodes.length <= graph.mostDrawn) return graph.nodes;
  /** @type {Map<number, number>} */
  const countsByLayer = new Map();
  /** @type {(way: "upstream" | "downstream") => Set<GraphNode>} */
  const nearest = (way) => {
    let room = graph.mostDrawn / 2;
    return reach(chosen, way, (node) => {
      const count = countsByLayer.get(node.layer) ?? 0;
      if (room <= 0 || count >= MOST_IN_A_LAYER) return false;
      countsByLayer.set(node.layer, count + 1);
      room -= 1;
      return true;
    });
  };
  return [...new Set([chosen, ...nearest("upstream"), ...nearest("downstream")])];
}

/** @type {(nodes: Set<GraphNode>) => GraphNode[]} */
const datasetsAmong = (nodes) => [...nodes].filter((node) => node.classes.startsWith("dataset"));

/** @type {(label: string, datasets: GraphNode[], choose: Choose) => HTMLElement} */
function datasetLinks(label, datasets, choose) {
  const links = datasets.slice(0, MOST_LINKS).map((dataset) => {
    const link = element("a", { href: "#lineage" }, dataset.name);
    link.addEventListener("click", (event) => {
      event.preventDefault();
      choose(dataset);
    });
    return link;
  });
  return element("p", { class: "links" }, element("b", {}, label), ...links, datasets.length > links.length ? "…" : "");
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

/** @type {(choice: Choice, choose: Choose) => HTMLElement[]} */
function describeNode(choice, choose) {
  const node = choice.chosen;
  const upstream = datasetsAmong(choice.upstream);
  const downstream = datasetsAmong(choice.downstream);
  const description = [
    element("h3", {}, node.name, " ", element("small", { class: "quiet" }, node.namespace)),
    element("p", {}, node.figures),
    datasetLinks(say("script-lineage-upstream", { count: NUMBER.format(upstream.length) }), upstream, choose),
    datasetLinks(say("script-lineage-downstream", { count: NUMBER.format(downstream.length) }), downstream, choose),
  ];
  if (node.columns.length > 0) description.push(datasetColumnsTable(node.columns));
  if (node.unlistedColumns > 0) {
    description.push(element("p", { class: "quiet" }, say("script-lineage-unlisted", { count: node.unlistedColumns })));
  }
  return description;
}

/** Sideways only, so that the page stays where it is.
 * @type {(box: HTMLElement, frame: HTMLElement) => void} */
function scrollToNode(box, frame) {
  const bounds = box.getBoundingClientRect();
  const visible = frame.getBoundingClientRect();
  if (bounds.left < visible.left || bounds.right > visible.right) {
    frame.scrollLeft += bounds.left - visible.left - visible.width / 2;
  }
}

/** @type {(graph: Graph, chosen: GraphNode) => void} */
function chooseNode(graph, chosen) {
  /** @type {Choose} */
  const choose = (node) => chooseNode(graph, node);
  const choice = { chosen, upstream: reach(chosen, "upstream"), downstream: reach(chosen, "downstream") };
  const shown = neighbourhood(graph, chosen);
  const frame = part("#graph");
  const hadFocus = frame.contains(document.activeElement);
  frame.replaceChildren(drawGraph(graph, shown, choice, choose));
  part("#node").replaceChildren(...describeNode(choice, choose));

  const counts = { shown: NUMBER.format(shown.length), total: NUMBER.format(graph.nodes.length) };
  part("#node-count").textContent = shown.length < graph.nodes.length ? say("script-lineage-nearest", counts) : "";
  const box = part(".chosen", frame);
  scrollToNode(box, frame);
  if (hadFocus) box.focus({ preventScroll: true });
}

/** @type {(graph: Graph, typed: string) => void} */
function searchNodes(graph, typed) {
  const wanted = typed.trim().toLowerCase();
  const matches = wanted ? graph.nodes.filter((node) => node.name.toLowerCase().includes(wanted)) : [];
  part("#node-names").replaceChildren(...matches.slice(0, MOST_LINKS).map((node) => new Option(node.name)));
  if (matches.length > 0) {
    const exact = matches.find((node) => node.name.toLowerCase() === wanted);
    chooseNode(graph, exact ?? matches[0]);
  } else if (wanted) {
    part("#node-count").textContent = say("script-lineage-no-match");
  }
}

function startLineage() {
  if (!document.getElementById("lineage")) return;
  const graph = unpackGraph(JSON.parse(part("#graph-data").textContent ?? ""));
  const search = /** @type {HTMLInputElement} */ (part("#node-search"));
  search.addEventListener("input", () => searchNodes(graph, search.value));
  chooseNode(graph, graph.nodes[0]);
}
