import {bytes, note, show, svg} from './dom.js';

const WIDTH = 126, HEIGHT = 58, GAP = 22, ROW = 76, MARGIN = 3;

const isCheckpoint = rdd => rdd.name.endsWith('CheckpointRdd');
const clip = (text, length) => text.length > length ? text.slice(0, length - 1) + '…' : text;

/** An unnamed RDD has its class's name, which often says less than its operator's. */
function titleOf(rdd) {
  if (isCheckpoint(rdd)) return 'checkpoint';
  if (rdd.name === 'ShuffledRdd') return 'shuffle';
  return /^(MapPartitions|ParallelCollection)Rdd$/.test(rdd.name) ? rdd.scope ?? rdd.name : rdd.name.replace(/^(\w+)Rdd$/, '$1');
}

/** Makes one node of RDDs that are alike and have alike parents, such as the deltas of each batch since the last snapshot. */
function fold(rdds) {
  const byId = new Map(rdds.map(rdd => [rdd.id, rdd]));
  const nodeById = new Map(), nodeByShape = new Map();
  const nodeOf = rdd => {
    if (nodeById.has(rdd.id)) return nodeById.get(rdd.id);
    const parents = [...new Set(rdd.parentIds.filter(id => byId.has(id)).map(id => nodeOf(byId.get(id))))];
    const shape = JSON.stringify([rdd.name, rdd.callSite, rdd.isCached, parents.map(parent => parent.rdd.id)]);
    const node = nodeByShape.get(shape) ?? {rdd, parents, count: 0, size: 0, depth: 0, height: 1 + Math.max(0, ...parents.map(parent => parent.height))};
    node.count++;
    node.size += isCheckpoint(rdd) ? rdd.externalBlockStoreSize : rdd.memSize + rdd.diskSize;
    nodeByShape.set(shape, node);
    nodeById.set(rdd.id, node);
    return node;
  };
  rdds.forEach(nodeOf);
  return [...nodeByShape.values()];
}

/** Gives each node a column, just before its first child's, and the highest free row. */
function layOut(nodes) {
  const tallestFirst = some => some.toSorted((a, b) => b.height - a.height);
  for (const node of tallestFirst(nodes)) {
    for (const parent of node.parents) parent.depth = Math.max(parent.depth, node.depth + 1);
  }
  const nextRow = [];
  const place = (node, row) => {
    node.row = Math.max(row, nextRow[node.depth] ?? 0);
    nextRow[node.depth] = node.row + 1;
    for (const parent of tallestFirst(node.parents)) {
      if (parent.row === undefined && parent.depth === node.depth + 1) place(parent, node.row);
    }
  };
  tallestFirst(nodes).filter(node => node.depth === 0).forEach(node => place(node, 0));
  for (const node of nodes) {
    node.x = MARGIN + (nextRow.length - 1 - node.depth) * (WIDTH + GAP);
    node.y = MARGIN + node.row * ROW;
  }
  return {nodes, width: nextRow.length * (WIDTH + GAP) - GAP, height: (Math.max(...nextRow) - 1) * ROW + HEIGHT};
}

function edge(parent, child) {
  const [x1, y1, x2, y2] = [parent.x + WIDTH, parent.y + HEIGHT / 2, child.x - 1, child.y + HEIGHT / 2];
  // An edge that skips columns runs between the rows.
  const lane = parent.y + (HEIGHT + ROW) / 2;
  const bend = (x, from, to) => `C${x + GAP / 2},${from} ${x + GAP / 4},${to} ${x + GAP - 6},${to}`;
  const skip = parent.depth === child.depth + 1 ? '' : bend(x1, y1, lane) + `H${x2 - GAP}`;
  return svg('path', {
    class: isCheckpoint(parent.rdd) ? 'edge cut' : 'edge',
    d: `M${x1},${y1}${skip}${bend(x2 - GAP, skip ? lane : y1, y2)}H${x2}`});
}

function box({rdd, count, size, x, y}) {
  const kind = isCheckpoint(rdd) ? 'checkpoint' : rdd.isCached ? 'cached' : 'plain';
  const detail = size > 0 ? bytes(size) : `${rdd.numPartitions} partition${rdd.numPartitions === 1 ? '' : 's'}`;
  return svg('g', {class: `node ${kind}`, transform: `translate(${x},${y})`},
    svg('title', {}, `${rdd.name} #${rdd.id}\n${rdd.callSite}`),
    count > 1 ? svg('rect', {x: 4, y: 4, width: WIDTH, height: HEIGHT, rx: 8}) : [],
    svg('rect', {width: WIDTH, height: HEIGHT, rx: 8}),
    svg('text', {class: 'title', x: 10, y: 19}, clip(titleOf(rdd), 14)),
    svg('text', {x: 10, y: 35}, clip(rdd.callSite.replace(/^.* at /, ''), 18)),
    svg('text', {x: 10, y: 49}, count > 1 ? `${count} RDDs · ${detail}` : detail));
}

/** Draws RDDs from left to right, sources first. */
export function lineage(id, rdds) {
  if (rdds.length === 0) return show(id, note('No batch has run yet.'));
  const {nodes, width, height} = layOut(fold(rdds));
  const [fullWidth, fullHeight] = [width + 2 * MARGIN + 4, height + 2 * MARGIN + 8];
  // It shrinks to fit while the text stays legible, and scrolls beyond that.
  const scale = Math.max(0.72, Math.min(1, document.getElementById(id).clientWidth / fullWidth));
  show(id, svg('svg', {width: Math.floor(fullWidth * scale), viewBox: `0 0 ${fullWidth} ${fullHeight}`, role: 'img', 'aria-label': 'Lineage'},
    svg('marker', {id: 'arrow', viewBox: '0 0 6 6', refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: 'auto'},
      svg('path', {d: 'M0,0L6,3L0,6Z'})),
    nodes.flatMap(child => child.parents.map(parent => edge(parent, child))),
    nodes.map(box)));
}
