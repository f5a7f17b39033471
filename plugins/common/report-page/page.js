// SPDX-License-Identifier: Apache-2.0
// The data, elements, number formats, themes and sections. Text only ever enters the page as text nodes.

const DATA = JSON.parse(document.getElementById('data').textContent);

// Children may be nodes, texts or lists of them; null, undefined and false are left out.
function fill(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(key.slice(2), value);
    else if (value != null) node.setAttribute(key, value);
  }
  for (const child of children.flat(Infinity)) if (child != null && child !== false) node.append(child);
  return node;
}

const element = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(document.getElementById('logo').namespaceURI, tag), attributes, children);
const button = (label, onclick, attributes = {}) => element('button', { type: 'button', onclick, ...attributes }, label);
const note = (...text) => element('p', { class: 'note' }, text);
const card = (title, ...children) => element('div', { class: 'card' }, title && element('h3', {}, title), children);
const columns = (...cards) => element('div', { class: 'columns' }, cards);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const sum = (list, get) => list.reduce((total, item) => total + Number(get(item) ?? 0), 0);

function formatScaled(value, base, units) {
  if (value == null) return '–';
  let scaled = Number(value);
  let unit = 0;
  for (; Math.abs(scaled) >= base - 0.5 && unit < units.length - 1; unit++) scaled /= base;
  const size = Math.abs(scaled);
  return `${scaled.toFixed(unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

const formatTime = (nanoseconds) => formatScaled(nanoseconds, 1000, ['ns', 'µs', 'ms', 's']);
const formatBytes = (bytes) => formatScaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
const formatCount = (count) => (count == null ? '–' : count.toLocaleString('en-US'));
const formatShare = (share) => (share == null || !Number.isFinite(share) ? '–' : `${(share * 100).toFixed(1)}%`);
const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

// Multiples of 1, 2 or 5 times a power of ten; about `count` of them.
function ticks(from, to, count) {
  const rough = Math.max((to - from) / Math.max(count, 1), 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
  const first = Math.ceil(from / step);
  return { step, values: Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step) };
}

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

// Calls draw(width) once the node is laid out, and again when its width or the theme changes.
const redraws = [];
function keepDrawn(node, draw) {
  let width = 0;
  const redraw = () => (width = node.clientWidth) && draw(width);
  redraws.push(redraw);
  queueMicrotask(redraw);
  new ResizeObserver(() => node.clientWidth !== width && requestAnimationFrame(redraw)).observe(node);
  return node;
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
  document.getElementById('theme').textContent = dark ? 'Light' : 'Dark';
  redraws.forEach((redraw) => redraw());
}

const systemTheme = matchMedia('(prefers-color-scheme: dark)');
systemTheme.addEventListener('change', () => setTheme(systemTheme.matches));
document.getElementById('theme').onclick = () => setTheme(document.documentElement.dataset.theme !== 'dark');
setTheme(systemTheme.matches);

// `place` has clientX and clientY, as a pointer event does.
function showTip(place, title, ...lines) {
  const tip = document.getElementById('tip');
  tip.replaceChildren(element('b', {}, title), ...lines.flat().filter(Boolean).map((line) => element('div', {}, line)));
  tip.hidden = false;
  tip.style.left = '0';
  tip.style.left = `${clamp(place.clientX + 14, 4, document.documentElement.clientWidth - tip.offsetWidth - 4)}px`;
  const below = place.clientY + 18;
  tip.style.top = `${below + tip.offsetHeight < innerHeight ? below : place.clientY - tip.offsetHeight - 10}px`;
}

function hideTip() {
  document.getElementById('tip').hidden = true;
}
addEventListener('keydown', (event) => event.key === 'Escape' && hideTip());

// The line under the title.
function setFacts(...facts) {
  document.getElementById('facts').textContent = facts.filter(Boolean).join('  ·  ');
}

// Adds a section and its link at the top. `lead` may be null.
function section(id, title, lead, ...children) {
  const node = element('section', { id }, element('h2', {}, title), lead && note(lead), children);
  document.getElementById('main').append(node);
  document.getElementById('sections').append(element('a', { href: `#${id}` }, title));
  return node;
}
