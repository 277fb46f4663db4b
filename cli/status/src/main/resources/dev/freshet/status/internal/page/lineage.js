// A lineage is drawn as a list, parents first, with lines at its left. So it fits any width, and its text is ordinary text.
import {bytes, count, duration, html, note, percent, show, svg} from './dom.js';

const LANE = 12;

/** Each row has `parents`, as places in the list. Returns a drawing for each row. */
function lines(rows) {
  const lastChild = new Map(rows.flatMap((row, place) => row.parents.map(parent => [parent, place])));
  const lanes = [];
  const x = lane => LANE * (lane + 0.5);
  const line = (from, top, to, bottom) => svg('line', {x1: x(from), y1: top, x2: x(to), y2: bottom});
  const drawings = rows.map((row, place) => {
    const arriving = row.parents.map(parent => lanes.indexOf(parent)).filter(lane => lane >= 0);
    arriving.filter(lane => lastChild.get(lanes[lane]) === place).forEach(lane => lanes[lane] = null);
    const passing = lanes.flatMap((owner, lane) => owner === null ? [] : [line(lane, 0, lane, '100%')]);
    const own = [...arriving.toSorted((a, b) => a - b), ...lanes.keys()].find(lane => lanes[lane] === null) ?? lanes.length;
    lanes[own] = lastChild.get(place) > place ? place : null;
    return [...passing, ...arriving.map(lane => line(lane, 0, own, '50%')),
      ...lanes[own] === null ? [] : [line(own, '50%', own, '100%')],
      svg('circle', {class: row.kind, cx: x(own), cy: '50%', r: 4})];
  });
  return drawings.map(parts => svg('svg', {width: LANE * lanes.length, 'aria-hidden': true}, parts));
}

function list(rows, heading, headings) {
  const drawings = lines(rows);
  const cells = (role, texts) => texts.map(text => html('span', {role}, text));
  return html('div', {class: 'lineage', role: 'table'},
    html('div', {role: 'row'}, html('span', {}), cells('columnheader', [heading, ...headings])),
    rows.map((row, place) => html('div', {role: 'row', class: row.kind},
      html('span', {class: 'lines'}, drawings[place]),
      html('span', {role: 'rowheader'}, html('b', {}, row.title), ' ', note(row.detail)),
      cells('cell', row.figures))));
}

export function showOperators({profile, now}) {
  show('profiled', profile ? `Batch ${count(profile.batch)}, ${duration(Math.max(0, now - profile.at))} ago` : '');
  if (!profile) return show('operators', note('No batch of this process has had input yet.'));
  const share = value => [html('meter', {value, 'aria-hidden': true}), percent(value)];
  const rows = profile.operators.map(operator => {
    const [call, line = ''] = operator.callSite.split(' at ');
    return {
      kind: 'plain', parents: operator.parents, title: `${call} ${operator.name}`.trim(), detail: line,
      figures: [operator.work === 'READING' ? '' : count(operator.recordsIn), count(operator.recordsOut), share(operator.share)],
    };
  });
  rows.push({kind: 'checkpoint', parents: [], title: 'journal', detail: '', figures: ['', '', share(profile.journalShare)]});
  show('operators', list(rows, 'Operator', ['In', 'Out', 'Time']));
}

const isCheckpoint = rdd => rdd.name.endsWith('CheckpointRdd');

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
    const parents = [...new Set(rdd.parentIds.filter(id => byId.has(id)).map(id => nodeOf(byId.get(id)).place))];
    const shape = JSON.stringify([rdd.name, rdd.callSite, rdd.isCached, parents]);
    const node = nodeByShape.get(shape) ?? {rdd, parents, place: nodeByShape.size, rdds: 0, size: 0};
    node.rdds++;
    node.size += isCheckpoint(rdd) ? rdd.externalBlockStoreSize : rdd.memSize + rdd.diskSize;
    nodeByShape.set(shape, node);
    nodeById.set(rdd.id, node);
    return node;
  };
  rdds.forEach(nodeOf);
  return [...nodeByShape.values()];
}

export function showRdds(rdds) {
  const rows = fold(rdds).map(({rdd, parents, rdds, size}) => ({
    kind: isCheckpoint(rdd) ? 'checkpoint' : rdd.isCached ? 'cached' : 'plain',
    parents, title: titleOf(rdd), detail: rdd.callSite.replace(/^.* at /, ''),
    figures: [count(rdds), count(rdd.numPartitions), size > 0 ? bytes(size) : ''],
  }));
  show('rdds', rows.length ? list(rows, 'RDD', ['Alike', 'Parts', 'Stored']) : note('No batch has run yet.'));
}
