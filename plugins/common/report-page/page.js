// SPDX-License-Identifier: Apache-2.0
// The data, elements, number formats, themes and sections. Text only ever enters the page as text nodes.

const DATA = JSON.parse(document.getElementById('data').textContent);

// Children may be nodes, texts or lists of them; null, undefined and false are left out.
function fill(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(key.slice(2), value);
    else if (value != null) node.setAttribute(key, value);
  }
  for (const child of children.flat(Infinity)) if (child != null && child !== false && child !== '') node.append(child);
  return node;
}

const element = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(document.getElementById('logo').namespaceURI, tag), attributes, children);
const button = (label, onclick, attributes = {}) => element('button', { type: 'button', onclick, ...attributes }, label);
const link = (label, onclick, attributes = {}) => button(label, onclick, { class: 'link', ...attributes });
const note = (...text) => element('p', { class: 'note' }, text);
const card = (title, ...children) => element('div', { class: 'card' }, title && element('h3', {}, title), children);
const columns = (...cards) => element('div', { class: 'columns' }, cards);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const greatest = (list, get) => list.reduce((best, item) => (best === undefined || get(item) > get(best) ? item : best), undefined);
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
// A moment, counted from the start of the timeline, to the microsecond or better.
const formatMoment = (time) => (Math.abs(time) < 1e6 ? `${time / 1e3} µs` : `${(time / 1e6).toLocaleString('en-US', { minimumFractionDigits: 3 })} ms`);
const formatFigure = (real) =>
  real?.toLocaleString('en-US', Math.abs(real) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 }) ?? '–';
const formatBytes = (bytes) => formatScaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
const formatCount = (count) => (count == null ? '–' : count.toLocaleString('en-US'));
const formatShare = (share) => (share == null || !Number.isFinite(share) ? '–' : `${(share * 100).toFixed(1)}%`);
const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

const sentences = (...parts) => parts.filter(Boolean).join(' ');
const dotted = (...parts) => parts.filter(Boolean).join(' · ');

// Multiples of 1, 2 or 5 times a power of ten; about `count` of them.
function ticks(from, to, count) {
  const rough = Math.max((to - from) / Math.max(count, 1), 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
  const first = Math.ceil(from / step);
  return { step, values: Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step) };
}

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

// Calls draw(width) once the node is laid out, and again when its size or the theme changes.
function keepDrawn(node, draw) {
  let drawn = '';
  const size = () => `${node.clientWidth} ${node.matches('.tracks') && node.clientHeight}`;
  node.redraw = () => {
    drawn = size();
    if (node.clientWidth) draw(node.clientWidth);
  };
  node.classList.add('drawn');
  new ResizeObserver(() => size() !== drawn && requestAnimationFrame(node.redraw)).observe(node);
  return node;
}

const redrawAll = () => document.querySelectorAll('.drawn').forEach((node) => node.redraw());

// A browser may refuse a local file its storage; the choice then lasts until the page is left.
function rememberTheme(theme) {
  try {
    if (theme) localStorage.setItem('profpipe-theme', theme);
    return localStorage.getItem('profpipe-theme');
  } catch {
    return null;
  }
}

const systemTheme = matchMedia('(prefers-color-scheme: dark)');
function setTheme(chosen) {
  const dark = chosen ? chosen === 'dark' : systemTheme.matches;
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
  document.getElementById('theme').textContent = dark ? 'Light' : 'Dark';
  redrawAll();
}

systemTheme.addEventListener('change', () => setTheme(rememberTheme()));
document.getElementById('theme').onclick = () => {
  const theme = document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';
  rememberTheme(theme);
  setTheme(theme);
};
setTheme(rememberTheme());

const tip = document.getElementById('tip');
// Scroll events come late, so one may be for the very move that showed the tip.
const scrollState = () => `${scrollY} ${document.activeElement.getBoundingClientRect().top}`;

// `place` has clientX and clientY, as a pointer event does.
function showTip(place, title, ...lines) {
  tip.replaceChildren(element('b', {}, title), ...lines.flat().filter(Boolean).map((line) => element('div', {}, line)));
  tip.hidden = false;
  tip.dataset.scroll = scrollState();
  tip.isPointed = place instanceof Event;
  tip.style.left = '0';
  tip.style.left = `${clamp(place.clientX + 14, 4, document.documentElement.clientWidth - tip.offsetWidth - 4)}px`;
  const below = place.clientY + 18;
  tip.style.top = `${below + tip.offsetHeight < innerHeight ? below : place.clientY - tip.offsetHeight - 10}px`;
}

function hideTip() {
  tip.hidden = true;
}

// A resting pointer also leaves what the keys scroll away from under it, and must not take their tip along.
const leaveTip = () => tip.isPointed && hideTip();

addEventListener('keydown', (event) => event.key === 'Escape' && hideTip());
addEventListener('scroll', () => !tip.hidden && tip.dataset.scroll !== scrollState() && hideTip(), { capture: true });

// The line under the title.
function setFacts(...facts) {
  document.getElementById('facts').textContent = dotted(...facts);
}

function clearSections() {
  for (const id of ['main', 'sections']) document.getElementById(id).replaceChildren();
}

// Adds a section and its link at the top. `lead` may be null.
function section(id, title, lead, ...children) {
  const node = element('section', { id }, element('h2', {}, title), lead && note(lead), children);
  const onclick = (event) => {
    event.preventDefault();
    address.go(id);
  };
  document.getElementById('main').append(node);
  document.getElementById('sections').append(element('a', { href: `#${id}`, onclick }, title));
  return node;
}
