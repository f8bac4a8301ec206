// The lineage graph: the whole of a small one, or the neighbourhood of the chosen node. `src/render/html/lineage.rs`
// writes the data, with the node to start from first.

/** @typedef {[kind: string, name: string, namespace: string, layer: number, rank: number, lines: string[], figures: string,
 *   columns: (string | string[])[], unlisted: number]} PackedNode */
/** @typedef {{kind: string, name: string, namespace: string, layer: number, rank: number, lines: string[], figures: string,
 *   columns: (string | string[])[], unlisted: number, upstream: GraphNode[], downstream: GraphNode[]}} GraphNode */
/** @typedef {{box: number[], step: number[], most: number, nodes: GraphNode[], edges: [GraphNode, GraphNode, number][]}} Graph */
/** @typedef {{chosen: GraphNode, upstream: Set<GraphNode>, downstream: Set<GraphNode>}} Choice */

const MOST_IN_A_LAYER = 12;
const MOST_LINKS = 20;

/** @type {(packed: {box: number[], step: number[], most: number, nodes: PackedNode[], edges: number[]}) => Graph} */
function unpackGraph(packed) {
  /** @type {Graph} */
  const graph = { ...packed, nodes: [], edges: [] };
  for (const [kind, name, namespace, layer, rank, lines, figures, columns, unlisted] of packed.nodes) {
    graph.nodes.push({ kind, name, namespace, layer, rank, lines, figures, columns, unlisted, upstream: [], downstream: [] });
  }
  for (let at = 0; at < packed.edges.length; at += 3) {
    const [from, to] = [graph.nodes[packed.edges[at]], graph.nodes[packed.edges[at + 1]]];
    graph.edges.push([from, to, packed.edges[at + 2]]);
    from.downstream.push(to);
    to.upstream.push(from);
  }
  return graph;
}

/** The nearest first. A set visits what is added to it on the way.
 * @type {(start: GraphNode, way: "upstream" | "downstream", admits?: (node: GraphNode) => boolean) => Set<GraphNode>} */
function reach(start, way, admits = () => true) {
  const found = new Set([start]);
  for (const node of found) for (const next of node[way]) if (!found.has(next) && admits(next)) found.add(next);
  found.delete(start);
  return found;
}

/** @type {(graph: Graph, chosen: GraphNode) => GraphNode[]} */
function neighbourhood(graph, chosen) {
  if (graph.nodes.length <= graph.most) return graph.nodes;
  /** @type {Map<number, number>} */
  const inLayer = new Map();
  const withinRoom = () => {
    let room = graph.most / 2;
    return (/** @type {GraphNode} */ node) => {
      const count = inLayer.get(node.layer) ?? 0;
      if (room <= 0 || count >= MOST_IN_A_LAYER) return false;
      inLayer.set(node.layer, count + 1);
      return room-- > 0;
    };
  };
  return [...new Set([chosen, ...reach(chosen, "upstream", withinRoom()), ...reach(chosen, "downstream", withinRoom())])];
}

/** @type {(graph: Graph, shown: GraphNode[]) => Map<GraphNode, number[]>} */
function placeNodes({ step }, shown) {
  const layers = [...new Set(shown.map((node) => node.layer))].sort((a, b) => a - b);
  const columns = layers.map((layer) => shown.filter((node) => node.layer === layer).sort((a, b) => a.rank - b.rank));
  // Few layers leave room to tell the edges apart.
  const across = Math.max(step[0], Math.min(1.7 * step[0], Math.floor((part("#graph").clientWidth - 8) / layers.length)));
  return new Map(columns.flatMap((nodes, x) => nodes.map((node, y) => [node, [4 + x * across, 4 + y * step[1]]])));
}

/** An edge that closes a cycle runs back beneath its nodes.
 * @type {(from: number[], to: number[], box: number[]) => string} */
function edgePath([x1, y1], [x2, y2], [width, height]) {
  if (x1 >= x2) return `M${x1 + width / 2} ${y1 + height}c0 18 ${x2 - x1} ${y2 - y1 + 18} ${x2 - x1} ${y2 - y1}m-4 5l4-5l4 5`;
  const [start, end, bend] = [y1 + height / 2, y2 + height / 2, Math.min((x2 - x1 - width) * 0.6, 90)];
  return `M${x1 + width} ${start}C${x1 + width + bend} ${start} ${x2 - bend} ${end} ${x2} ${end}m-5-4l5 4l-5 4`;
}

/** @type {(graph: Graph, shown: GraphNode[], choice: Choice, choose: (node: GraphNode) => void) => SVGElement} */
function drawGraph(graph, shown, { chosen, upstream, downstream }, choose) {
  const [places, [width, height]] = [placeNodes(graph, shown), graph.box];
  const edges = graph.edges.flatMap(([from, to, derived]) => {
    const [start, end] = [places.get(from), places.get(to)];
    const way = (downstream.has(from) || from === chosen) ? "downstream" : (upstream.has(to) || to === chosen) ? "upstream" : "";
    const classes = `edge ${way}${derived ? " derived" : ""}`;
    return start && end ? [shape("path", { class: classes, d: edgePath(start, end, graph.box) })] : [];
  });
  const boxes = [...places].map(([node, [x, y]]) => {
    const way = node === chosen ? "chosen" : downstream.has(node) ? "downstream" : upstream.has(node) ? "upstream" : "";
    const hidden = [...node.upstream, ...node.downstream].filter((other) => !places.has(other)).length;
    const box = shape(
      "g",
      { class: `node ${node.kind} ${way}`, transform: `translate(${x} ${y})`, role: "button", tabindex: 0, "data-name": node.name },
      shape("rect", { width, height }, shape("title", {}, `${node.name}\n${node.figures}`)),
      shape("text", { x: 8, y: 17 }, node.lines[0]),
      shape("text", { class: "minor", x: 8, y: 32 }, node.lines[1]),
      ...(hidden > 0 ? [shape("text", { class: "minor", x: width + 2, y: 10 }, `+${hidden}`)] : []),
    );
    box.addEventListener("click", () => choose(node));
    box.addEventListener("keydown", (event) => event.key === "Enter" && choose(node));
    return box;
  });
  const extent = (/** @type {number} */ axis) => Math.max(...[...places.values()].map((at) => at[axis])) + graph.box[axis] + 34;
  // It shrinks a little if it then fits, and otherwise scrolls.
  const room = part("#graph").clientWidth;
  const size = { viewBox: `0 0 ${extent(0)} ${extent(1)}`, width: room < extent(0) && room > 0.75 * extent(0) ? room : extent(0) };
  return shape("svg", { class: "graph", ...size }, ...edges, ...boxes);
}

/** @type {(choice: Choice, choose: (node: GraphNode) => void) => HTMLElement[]} */
function describeNode({ chosen, upstream, downstream }, choose) {
  const datasets = (/** @type {string} */ label, /** @type {Set<GraphNode>} */ nodes) => {
    const all = [...nodes].filter((node) => node.kind.startsWith("dataset"));
    const links = all.slice(0, MOST_LINKS).map((node) => {
      const link = element("a", { href: "#lineage" }, node.name);
      link.addEventListener("click", (event) => (event.preventDefault(), choose(node)));
      return link;
    });
    return element("p", { class: "links" }, element("b", {}, `${label} ${NUMBER.format(all.length)}`), ...links, all.length > links.length ? "…" : "");
  };
  const rows = chosen.columns.map((column) => {
    const [name, sources = ""] = typeof column === "string" ? [column] : column;
    return element("tr", {}, element("th", {}, name), element("td", { class: "text" }, sources));
  });
  const columns = scrollingTable(pick("Columns", "列"), [pick("Column", "列"), pick("Comes from", "来源")], rows);
  part("th:nth-child(2)", columns).className = "text";
  return [
    element("h3", {}, chosen.name, " ", element("small", { class: "quiet" }, chosen.namespace)),
    element("p", {}, chosen.figures),
    datasets(pick("Datasets upstream:", "上游数据集："), upstream),
    datasets(pick("Datasets downstream:", "下游数据集："), downstream),
    ...(rows.length > 0 ? [columns] : []),
    ...(chosen.unlisted > 0 ? [element("p", { class: "quiet" }, pick(`Columns not listed: ${chosen.unlisted}`, `未列出的列：${chosen.unlisted}`))] : []),
  ];
}

function startLineage() {
  if (!document.getElementById("lineage")) return;
  const graph = unpackGraph(JSON.parse(part("#graph-data").textContent ?? ""));
  const [frame, search] = [part("#graph"), /** @type {HTMLInputElement} */ (part("#node-search"))];
  const choose = (/** @type {GraphNode} */ chosen) => {
    const choice = { chosen, upstream: reach(chosen, "upstream"), downstream: reach(chosen, "downstream") };
    const [shown, hadFocus] = [neighbourhood(graph, chosen), frame.contains(document.activeElement)];
    frame.replaceChildren(drawGraph(graph, shown, choice, choose));
    part("#node").replaceChildren(...describeNode(choice, choose));
    const [count, all] = [shown.length, graph.nodes.length].map(NUMBER.format);
    const partly = pick(`The ${count} nearest of ${all} nodes; +n marks more neighbours.`, `共 ${all} 个节点，显示最近的 ${count} 个；+n 表示还有更多相邻节点。`);
    part("#node-count").textContent = shown.length < graph.nodes.length ? partly : "";
    const [box, visible] = [part(".chosen", frame), frame].map((it) => it.getBoundingClientRect());
    if (box.left < visible.left || box.right > visible.right) frame.scrollLeft += box.left - visible.left - visible.width / 2;
    if (hadFocus) part(".chosen", frame).focus({ preventScroll: true });
  };
  search.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    const matches = graph.nodes.filter((node) => wanted && node.name.toLowerCase().includes(wanted));
    part("#node-names").replaceChildren(...matches.slice(0, MOST_LINKS).map((node) => new Option(node.name)));
    if (matches.length > 0) choose(matches.find((node) => node.name.toLowerCase() === wanted) ?? matches[0]);
    else if (wanted) part("#node-count").textContent = pick("Nothing has that name.", "没有该名称的节点。");
  });
  choose(graph.nodes[0]);
}
