// SPDX-License-Identifier: Apache-2.0
// Tiles, legends, bars and the search box.

// Pairs of a label and a text; a pair may be false.
function tiles(...pairs) {
  const tile = ([label, value]) => element('div', {}, element('dt', {}, label), element('dd', {}, value));
  return element('dl', { class: 'tiles' }, pairs.filter(Boolean).map(tile));
}

// Entries are {label, colour, detail?}.
function legend(entries) {
  const item = (entry) =>
    element('li', {}, element('i', { style: `background: var(--${entry.colour})` }), entry.label,
      entry.detail && element('span', {}, entry.detail));
  return element('ul', { class: 'legend' }, entries.map(item));
}

// One bar of the times in `values`. Parts are {key, label, colour}.
function stackedBar(values, parts) {
  const present = parts.filter((part) => values[part.key] > 0);
  const total = sum(present, (part) => values[part.key]);
  const piece = (part) =>
    element('div', { title: part.label, style: `flex: ${(1000 * values[part.key]) / total}; background: var(--${part.colour})` });
  const detail = (part) => `${formatTime(values[part.key])} · ${formatShare(values[part.key] / total)}`;
  return [element('div', { class: 'stack' }, present.map(piece)), legend(present.map((part) => ({ ...part, detail: detail(part) })))];
}

function meter(share, colourName = 'compute') {
  const style = `width: ${clamp(share || 0, 0, 1) * 100}%; background: var(--${colourName})`;
  return [formatShare(share), element('span', { class: 'meter' }, element('i', { style }))];
}

// Case, line breaks and the blanks that come with a pasted name do not count.
const normalise = (text) => text.toLowerCase().replace(/\s+/g, ' ').trim();

// Makes a test of names. A text in double quotes must be the whole name.
function matcher(text) {
  const whole = text.trim().match(/^"(.+)"$/s);
  const wanted = normalise(whole ? whole[1] : text);
  return (name) => {
    const known = normalise(name);
    const isCut = known.length > 100 && known.endsWith('…');
    return (whole ? known === wanted : known.includes(wanted)) || (isCut && wanted.startsWith(known.slice(0, -1)));
  };
}

const searchBox = (label, search) =>
  element('input', { type: 'search', placeholder: label, 'aria-label': label, oninput: (event) => search(event.target.value) });
