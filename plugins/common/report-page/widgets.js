// SPDX-License-Identifier: Apache-2.0
// Tiles, bars, tables, findings and health.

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

const valueOf = (column, row) => (typeof column.value === 'function' ? column.value(row) : row[column.value]);

function tableCell(column, row) {
  const value = valueOf(column, row);
  if (column.format) return element('td', { class: 'number' }, column.format(value, row));
  const cell = element('td', { class: column.kind }, value ?? '–');
  return column.kind?.includes('name') ? fill(cell, { title: value, onclick: () => cell.classList.toggle('open') }, []) : cell;
}

// A sortable table. A column is {label, value, format?, kind?}: `value` is a key or a function of the row,
// `format` makes it a column of numbers, and `kind` is 'name' (cut to one line) or 'prose' (wrapped).
// `sorted` is the label of the column by which the rows already fall.
function table(rows, columnList, { first = 10, sorted, filter } = {}) {
  const shown = columnList.filter((column) => column && rows.some((row) => valueOf(column, row) != null));
  const body = element('tbody');
  const state = { rows: [...rows], all: false, text: '' };
  const more = button('', () => update({ all: !state.all }), { class: 'link more' });
  const matches = (row) => shown.some((column) => !column.format && String(valueOf(column, row) ?? '').toLowerCase().includes(state.text));

  function update(change) {
    Object.assign(state, change);
    const found = state.text ? state.rows.filter(matches) : state.rows;
    const line = (row) => element('tr', {}, shown.map((column) => tableCell(column, row)));
    body.replaceChildren(...found.slice(0, state.all ? undefined : first).map(line));
    if (!found.length) body.append(element('tr', {}, element('td', { class: 'note', colspan: shown.length }, 'Nothing matches.')));
    more.hidden = found.length <= first;
    more.textContent = state.all ? `Show the first ${first}` : `Show all ${formatCount(found.length)}`;
  }

  function sort(column, head) {
    const before = head.getAttribute('aria-sort');
    const sign = (before ? before === 'ascending' : column.format) ? -1 : 1;
    const key = (row) => (column.format ? Number(valueOf(column, row) ?? -Infinity) : String(valueOf(column, row) ?? '').toLowerCase());
    for (const other of head.parentNode.children) other.removeAttribute('aria-sort');
    head.setAttribute('aria-sort', sign < 0 ? 'descending' : 'ascending');
    update({ rows: [...rows].sort((a, b) => sign * ((key(a) > key(b)) - (key(a) < key(b)))) });
  }

  const heads = shown.map((column) => {
    const head = element('th', { scope: 'col', class: column.format && 'number', 'aria-sort': column.label === sorted ? 'descending' : null });
    return fill(head, {}, [button(column.label, () => sort(column, head))]);
  });
  update({});
  return [
    filter && element('div', { class: 'toolbar' }, searchBox(filter, (text) => update({ text }))),
    element('div', { class: 'scroll' }, element('table', {}, element('thead', {}, element('tr', {}, heads)), body)),
    more,
  ];
}

// Calls `search` with the text in lower case.
function searchBox(label, search) {
  return element('input', { type: 'search', placeholder: label, 'aria-label': label, oninput: (event) => search(event.target.value.toLowerCase()) });
}

function evidenceChip([key, value]) {
  const units = [[/_ns$/, formatTime], [/^bytes$|_bytes$/, formatBytes], [/_percent$/, (percent) => `${percent}%`]];
  const [suffix, format] = units.find(([pattern]) => pattern.test(key)) ?? [];
  let text = typeof value === 'object' ? JSON.stringify(value) : String(value);
  if (format) text = format(value);
  else if (typeof value === 'number' && /(share|ratio)$/.test(key) && value <= 1) text = formatShare(value);
  else if (typeof value === 'number' && !Number.isInteger(value)) text = String(Number(value.toPrecision(4)));
  const label = (suffix ? key.replace(suffix, '') : key).replaceAll('_', ' ') || 'size';
  return element('span', { class: 'chip', title: text }, `${label} `, element('b', {}, text));
}

function findingCard(finding, show) {
  const { start_ns: start, end_ns: end, ...evidence } = finding.evidence ?? {};
  const gain = element('div', { class: 'gain' }, finding.recoverable_ns > 0
    ? [element('strong', {}, formatTime(finding.recoverable_ns)), element('div', {}, 'recoverable'),
      finding.share != null && element('div', {}, `${formatShare(finding.share)} of the time`)]
    : [element('strong', {}, '–'), element('div', {}, 'no time measured')]);
  const jump = show && start != null && end != null && button('Show on the timeline', () => show(start, end), { class: 'link' });
  return element('article', { class: `card finding${finding.share < 0.1 ? '' : ' major'}`, 'data-id': finding.id }, gain,
    element('div', {}, element('h3', {}, finding.title), element('p', {}, finding.advice),
      element('div', { class: 'evidence' }, element('span', { class: 'chip code' }, finding.id),
        Object.entries(evidence).filter(([, value]) => value != null).map(evidenceChip), jump)));
}

// `show(start, end)` is optional, and leads to a finding's worst place.
function findingsSection(findings, show) {
  if (findings.length)
    return section('findings', 'Findings', 'Ranked by the time that a fix could win back. No time is counted twice.',
      findings.map((finding) => findingCard(finding, show)));
  return section('findings', 'Findings', null, element('div', { class: 'card healthy' },
    element('h3', {}, 'No problem found'), note('None of the analyses that could run found time worth recovering.')));
}

function healthSection(health = [], notAnalysed = []) {
  if (!health.length && !notAnalysed.length) return;
  section('health', 'Health', 'What the capture lacks, and what could not be told for that reason.',
    health.length > 0 && card(null, table(health, [
      { label: 'Problem', value: 'problem', kind: 'prose' },
      { label: 'File', value: (row) => row.file || null, kind: 'prose code' },
    ])),
    notAnalysed.length > 0 && card(null, table(notAnalysed, [
      { label: 'Not analysed', value: (row) => row.analysis.replaceAll('_', ' ') },
      { label: 'Reason', value: 'reason', kind: 'prose' },
    ], { first: 20 })));
}
