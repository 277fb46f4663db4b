import {duration, html, note, show, svg} from './dom.js';

const HEIGHT = 100, LEFT = 72, TOP = 7, BOTTOM = 20;

/** A round number at or above the value, whose half is round too. */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 3, 4, 6, 8, 10].find(step => step * power >= value);
}

/** Draws points, each [time, value], of which the last is now. The curve has a gap where a value is unknown. */
export function chart(id, title, format, points, label) {
  const width = Math.max(200, document.getElementById(id).clientWidth - 34);
  const [end, now] = points.at(-1);
  const span = Math.max(end - points[0][0], 10_000);
  const top = ceiling(Math.max(2, ...points.map(([, value]) => value ?? 0)));
  const x = time => (width - 1 - (end - time) / span * (width - 1 - LEFT)).toFixed(1);
  const y = value => (TOP + (1 - value / top) * (HEIGHT - TOP - BOTTOM)).toFixed(1);
  const tick = (left, baseline, anchor, text) => svg('text', {class: 'tick', x: left, y: baseline, 'text-anchor': anchor}, text);

  const grid = [0, top / 2, top].flatMap(value => [
    svg('line', {class: 'axis', x1: LEFT, x2: width, y1: y(value), y2: y(value)}),
    tick(LEFT - 7, Number(y(value)) + 4, 'end', format(value))]);
  const path = points.map(([time, value], at) =>
    value === null ? '' : `${(points[at - 1]?.[1] ?? null) === null ? 'M' : 'L'}${x(time)},${y(value)}h0`).join('');
  show(id,
    html('h2', {}, title),
    html('div', {class: 'now'}, html('b', {}, format(now)), note(label)),
    svg('svg', {width, height: HEIGHT, role: 'img', 'aria-label': title}, grid, svg('path', {class: 'curve', d: path}),
      tick(LEFT, HEIGHT - 3, 'start', `${duration(span)} ago`), tick(width, HEIGHT - 3, 'end', 'now')));
}
