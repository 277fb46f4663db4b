// Elements and number formats. Strings become text nodes, never markup: names come from users.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat());
  return element;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
export const note = text => html('span', {class: 'muted'}, text);

/** Replaces an element's content only if it changed, which keeps the reader's selection and tooltip. */
export function show(id, ...content) {
  const target = document.getElementById(id);
  const next = fill(target.cloneNode(false), {}, content);
  if (!next.isEqualNode(target)) target.replaceChildren(...next.childNodes);
}

/** `columns` maps each heading to a function from a row to its cell. On a phone, each cell shows its heading. */
export const table = (rows, columns) => html('table', {},
  html('tr', {}, Object.keys(columns).map(heading => html('th', {}, heading))),
  rows.map(row => html('tr', {}, Object.entries(columns).map(([heading, cell]) => html('td', {'data-heading': heading}, cell(row))))));

const known = format => value => value === null ? 'unknown' : format(value);
const SHORT = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});
const ROUND = new Intl.NumberFormat('en', {maximumSignificantDigits: 3});

export const count = known(value => Math.round(value).toLocaleString('en'));
export const short = known(SHORT.format);
export const percent = share => share > 0 && share < 0.01 ? '<1%' : `${Math.round(100 * share)}%`;

function scaled(value, units) {
  const [unit, size] = units.findLast(([, size]) => value >= size) ?? units[0];
  return `${ROUND.format(value / size)}\u00a0${unit}`;
}

export const bytes = known(value => scaled(value, [['B', 1], ['KiB', 2 ** 10], ['MiB', 2 ** 20], ['GiB', 2 ** 30]]));

/** From a minute on in two units, as in "2 min 33 s". */
export const duration = known(millis => {
  const units = [['ms', 1], ['s', 1e3], ['min', 6e4], ['h', 36e5], ['d', 864e5]];
  if (millis < 6e4) return scaled(millis, units);
  const [[small, smallSize], [large, largeSize]] = units.filter(([, size]) => millis >= size).slice(-2);
  const rest = Math.floor(millis % largeSize / smallSize);
  return `${Math.floor(millis / largeSize)} ${large}` + (rest > 0 ? ` ${rest} ${small}` : '');
});
