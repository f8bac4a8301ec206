// The lineage graph as data, and the parts of it that are drawn.
// `src/render/html/lineage/data.rs` writes it, with the node to start from first.

/** A name, or a name and its sources.
 * @typedef {string | string[]} DatasetColumn */
/** How a table that several jobs write looks to one of them. A job is known by its rank.
 * @typedef {[rank: number, classes: string, status: string, figures: string]} JobFigures */
/** `reach` counts the datasets upstream and downstream in the whole graph, where the page holds only a part.
 * `feeds` has the pairs of datasets, by position, of a job in which not every input feeds every output.
 * @typedef {{owners?: number[], byJob?: JobFigures[], reach?: number[], feeds?: number[][]}} NodeExtras */
/** @typedef {[classes: string, name: string, namespace: string, layer: number, rank: number, lines: string[], figures: string,
 *   columns: DatasetColumn[], unlistedColumns: number, extras?: NodeExtras]} PackedNode */
/** Each edge is three numbers: from, to, and 1 if it is derived.
 * @typedef {{box: number[], step: number[], most: number, total: number, nodes: PackedNode[], edges: number[]}} PackedGraph */

/** @typedef {NodeExtras & {classes: string, name: string, namespace: string, layer: number, rank: number, lines: string[],
 *   figures: string, columns: DatasetColumn[], unlistedColumns: number, upstream: GraphNode[], downstream: GraphNode[],
 *   position: number}} GraphNode */
/** @typedef {{from: GraphNode, to: GraphNode, isDerived: boolean}} GraphEdge */
/** @typedef {{width: number, height: number}} BoxSize */
/** `total` counts the nodes that the page has no room for too.
 * @typedef {{box: BoxSize, layerStep: number, rankStep: number, mostDrawn: number, total: number, nodes: GraphNode[],
 *   edges: GraphEdge[]}} Graph */
/** What the current view may show. `jobRank` is that of its job, and `null` for all jobs.
 * @typedef {{nodes: Set<GraphNode>, jobRank: number | null}} Scope */
/** @typedef {{scope: Scope, chosen: GraphNode, upstream: Set<GraphNode>, downstream: Set<GraphNode>}} Choice */

const MOST_IN_A_LAYER = 12;
/** Up to this many, all of the chosen node's relatives are drawn. */
const MOST_RELATIVES = 120;

/** @type {(packed: PackedNode, position: number) => GraphNode} */
function unpackNode([classes, name, namespace, layer, rank, lines, figures, columns, unlistedColumns, extras], position) {
  return { classes, name, namespace, layer, rank, lines, figures, columns, unlistedColumns, ...extras, upstream: [], downstream: [], position };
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
  return { box, layerStep: packed.step[0], rankStep: packed.step[1], mostDrawn: packed.most, total: packed.total, nodes, edges };
}

/** @type {(node: GraphNode) => boolean} */
const isDataset = (node) => node.classes.startsWith("dataset");

/** The other nodes that way, the nearest first.
 * @type {(starts: GraphNode[], way: "upstream" | "downstream", admit?: (node: GraphNode) => boolean) => Set<GraphNode>} */
function reach(starts, way, admit = () => true) {
  const found = new Set(starts);
  const add = (/** @type {GraphNode} */ node) => found.has(node) || (admit(node) && found.add(node));
  const [near, far] = way === "downstream" ? [0, 1] : [1, 0];
  // A set visits what is added to it on the way.
  for (const node of found) {
    if (node.feeds && !starts.includes(node)) continue;
    for (const next of node[way]) {
      if (!add(next) || !next.feeds) continue;
      const fed = new Set(next.feeds.filter((pair) => pair[near] === node.position).map((pair) => pair[far]));
      next[way].filter((dataset) => fed.has(dataset.position)).forEach(add);
    }
  }
  for (const start of starts) found.delete(start);
  return found;
}

/** A job's lineage is the job and its steps, with all that feeds them and all that they feed.
 * @type {(graph: Graph, jobRank: number | null) => Scope} */
function scopeOf(graph, jobRank) {
  if (jobRank === null) return { nodes: new Set(graph.nodes), jobRank };
  const own = graph.nodes.filter((node) => node.owners?.includes(jobRank));
  const related = new Set([...own, ...reach(own, "upstream"), ...reach(own, "downstream")]);
  return { nodes: new Set(graph.nodes.filter((node) => related.has(node))), jobRank };
}

/** @type {(node: GraphNode, scope: Scope) => {classes: string, lines: string[], figures: string}} */
function appearance(node, scope) {
  const own = node.byJob?.find(([rank]) => rank === scope.jobRank);
  if (!own) return node;
  const [, classes, status, figures] = own;
  return { classes, lines: [node.lines[0], status], figures };
}

/** The nodes to draw: all, or else all of the chosen one's relatives, or else the nearest on each side.
 * @type {(graph: Graph, choice: Choice) => GraphNode[]} */
function neighbourhood(graph, { scope, chosen, upstream, downstream }) {
  if (scope.nodes.size <= graph.mostDrawn) return [...scope.nodes];
  const relatives = [...new Set([chosen, ...upstream, ...downstream])].filter((node) => scope.nodes.has(node));
  if (relatives.length <= MOST_RELATIVES) return relatives;

  /** @type {Map<number, number>} */
  const countsByLayer = new Map();
  /** @type {(way: "upstream" | "downstream") => Set<GraphNode>} */
  const nearest = (way) => {
    let room = graph.mostDrawn / 2;
    return reach([chosen], way, (node) => {
      const count = countsByLayer.get(node.layer) ?? 0;
      if (room <= 0 || count >= MOST_IN_A_LAYER || !scope.nodes.has(node)) return false;
      countsByLayer.set(node.layer, count + 1);
      room -= 1;
      return true;
    });
  };
  return [...new Set([chosen, ...nearest("upstream"), ...nearest("downstream")])];
}
