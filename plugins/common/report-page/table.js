// SPDX-License-Identifier: Apache-2.0
// Tables that can be sorted and filtered, and whose rows lead somewhere.

const MORE_ROWS = 500;

const nameColumn = (label, value = 'name') => ({ label, value, kind: 'name code' });
const timeColumn = (label, value) => ({ label, value, format: formatTime });
const countColumn = (label, value) => ({ label, value, format: formatCount });
const bytesColumn = (label, value) => ({ label, value, format: formatBytes });
const figureColumn = (label, value) => ({ label, value, format: formatFigure });
const plainColumn = (label, value) => ({ label, value, format: (plain) => String(plain ?? '–') });
const shareColumn = (key, total, colourOf = () => 'compute') =>
  ({ label: 'Share', value: (row) => row[key] / total, format: (share, row) => meter(share, colourOf(row)) });

const valueOf = (column, row) => (typeof column.value === 'function' ? column.value(row) : row[column.value]);

function tableCell(column, row, view) {
  const value = valueOf(column, row);
  if (column.format) return element('td', { class: 'number' }, column.format(value, row));
  return element('td', { class: column.kind, title: column.kind?.includes('name') ? value : null }, column.render?.(row, view) ?? value ?? '–');
}

function tableRow(columnList, row, lead, view) {
  const way = lead?.(row);
  const onclick = (event) => {
    if (event.target.closest('a, button') || !getSelection().isCollapsed) return;
    if (way) way();
    else event.target.closest('td.name')?.classList.toggle('open');
  };
  return element('tr', { class: way ? 'leads' : null, onclick }, columnList.map((column) => tableCell(column, row, view)),
    lead && element('td', { class: 'way' }, way && link('→', way, { title: 'Show where', 'aria-label': 'Show where' })));
}

function comparison(column, falling) {
  const key = (row) => valueOf(column, row) ?? (column.format ? -Infinity : '');
  const collator = new Intl.Collator('en', { numeric: true });
  const compare = (a, b) => (column.format && typeof a !== 'string' && typeof b !== 'string' ? (a > b) - (a < b) : collator.compare(a, b));
  return (a, b) => (falling ? -1 : 1) * compare(key(a), key(b));
}

// A column is {label, value, format?, kind?, render?}: `value` is a key or a function of the row, `format` makes
// it a column of numbers, and `kind` is 'name' (cut to one line) or 'prose' (wrapped). Of the options:
//   sorted   is the label of the column by which the rows already fall;
//   filter   is the label of a search box;
//   key      puts the order and the filter into the address; it begins with the id of the section;
//   lead     gives what a click on a row does, if anything;
//   arrange  turns the sorted rows into those to show while there is no filter, as for a tree.
function table(rows, columnList, { first = 10, sorted, filter, key, lead, arrange } = {}) {
  const shown = columnList.filter((column) => column && rows.some((row) => valueOf(column, row) != null));
  const usual = sorted ? `-${sorted}` : '';
  const state = { order: usual, text: '', length: first };
  const body = element('tbody');
  const more = link('', () => update({ length: state.isWhole ? first : state.length + MORE_ROWS }), { class: 'link more' });
  const count = element('span', { class: 'note', 'aria-live': 'polite' });
  const box = filter && searchBox(filter, (text) => choose({ text }));

  function choose(change) {
    update(change);
    if (key) address.keep(key.split('.')[0], { [`${key}.order`]: state.order === usual ? null : state.order, [`${key}.filter`]: state.text });
  }

  function findRows() {
    const column = shown.find(({ label }) => label === state.order.slice(1));
    const ordered = column && state.order !== usual ? [...rows].sort(comparison(column, state.order[0] === '-')) : rows;
    if (!state.text.trim()) return arrange?.(ordered) ?? ordered;
    const matches = matcher(state.text);
    return ordered.filter((row) => shown.some((each) => !each.format && matches(String(valueOf(each, row) ?? ''))));
  }

  function update(change) {
    Object.assign(state, change);
    const found = findRows();
    const view = { refresh: () => update({}), isFiltered: state.text.trim() !== '' };
    body.replaceChildren(...found.slice(0, state.length).map((row) => tableRow(shown, row, lead, view)));
    if (!found.length) body.append(element('tr', {}, element('td', { class: 'note', colspan: shown.length }, 'Nothing matches.')));
    heads.forEach((head, i) => {
      if (state.order.slice(1) === shown[i].label) head.setAttribute('aria-sort', state.order[0] === '-' ? 'descending' : 'ascending');
      else head.removeAttribute('aria-sort');
    });
    count.textContent = state.text.trim() && `${formatCount(found.length)} of ${formatCount(rows.length)}`;
    state.isWhole = found.length <= state.length;
    more.hidden = found.length <= first;
    more.textContent = state.isWhole ? `Show the first ${first}`
      : found.length <= state.length + MORE_ROWS ? `Show all ${formatCount(found.length)}` : `Show ${MORE_ROWS} more of ${formatCount(found.length)}`;
  }

  const heads = shown.map(({ label, format }) => {
    const [before, after] = format ? '-+' : '+-';
    return element('th', { scope: 'col', class: format && 'number' },
      button(label, () => choose({ order: (state.order === before + label ? after : before) + label })));
  });
  const node = element('div', { class: `scroll${key ? ' addressed' : ''}` },
    element('table', {}, element('thead', {}, element('tr', {}, heads, lead && element('td', { class: 'way' }))), body));
  node.restore = () => {
    const [order, text] = [address.get(`${key}.order`) ?? usual, address.get(`${key}.filter`) ?? ''];
    if (box) box.value = text;
    if (order !== state.order || text !== state.text) update({ order, text });
  };
  update({});
  return [box && element('div', { class: 'toolbar' }, box, count), node, more];
}

const tableCard = (title, rows, ...rest) => rows?.length > 0 && card(title, table(rows, ...rest));
