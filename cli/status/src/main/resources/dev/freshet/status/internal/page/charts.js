import {duration, html, note, show, svg} from './dom.js';

const HEIGHT = 118, LEFT = 50, TOP = 7, BOTTOM = 20;

/** A round number at or above the value, whose half is round too. */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 3, 4, 6, 8, 10].find(step => step * power >= value);
}

/** Draws points, each [time, value], on an axis from start to end, in milliseconds. */
export function chart(id, title, format, start = 0, end = 0, points, {tone, now, label}) {
  const width = document.getElementById(id).clientWidth - 34;
  const span = Math.max(end - start, 10_000);
  const top = ceiling(Math.max(2, ...points.map(([, value]) => value)));
  const x = time => (width - 1 - (end - time) / span * (width - 1 - LEFT)).toFixed(1);
  const y = value => (TOP + (1 - value / top) * (HEIGHT - TOP - BOTTOM)).toFixed(1);
  const tick = (left, baseline, anchor, text) => svg('text', {class: 'tick', x: left, y: baseline, 'text-anchor': anchor}, text);

  const grid = [0, top / 2, top].flatMap(value => [
    svg('line', {class: 'axis', x1: LEFT, x2: width, y1: y(value), y2: y(value)}),
    tick(LEFT - 7, Number(y(value)) + 4, 'end', format(value))]);
  const path = 'M' + points.map(([time, value]) => `${x(time)},${y(value)}`).join('L');
  const curve = points.length === 0 ? [] : [
    svg('path', {class: 'area', d: `${path}V${y(0)}H${x(points[0][0])}Z`}),
    svg('path', {class: 'curve', d: `${path}h0`})];
  show(id,
    html('h2', {}, title),
    html('div', {class: 'figures'}, html('b', {class: tone}, format(now)), note(label)),
    svg('svg', {class: tone, width, height: HEIGHT, role: 'img', 'aria-label': title}, grid, curve,
      tick(LEFT, HEIGHT - 3, 'start', `${duration(span)} ago`), tick(width, HEIGHT - 3, 'end', 'now')));
}
