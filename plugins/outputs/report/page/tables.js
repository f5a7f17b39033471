// SPDX-License-Identifier: Apache-2.0
// The tables of the stages. A section takes those that it knows; any other is shown as it is.

const takenTables = new Set(['step_rates']);

// Cells come as text, since a number would lose the last digits of a 64-bit integer.
const exactInteger = (cell) => (Number.isSafeInteger(Number(cell)) ? Number(cell) : BigInt(cell));
const snakeCase = (label) => label.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase();
const isMoment = (label) => /(^|_)(start|end|time)_ns$/.test(snakeCase(label));

function readCell(cell, label, type) {
  if (cell === '') return null;
  if (type === 'nanoseconds' && SLICES && isMoment(label)) {
    const offset = Number(BigInt(cell) - BigInt(DATA.origin));
    if (offset >= 0 && offset <= DATA.timeline.span) return offset;
  }
  return type === 'integer' || type === 'nanoseconds' ? exactInteger(cell) : type === 'real' ? Number(cell) : cell;
}

// Each row has its cells by number, and by the name of their column in snake case. Moments count from DATA.origin.
function readRows({ columns: labels, types, rows }) {
  const keys = labels.map(snakeCase);
  return rows.map((cells) => {
    const values = labels.map((label, i) => readCell(cells[i], label, types[i]));
    return { ...Object.fromEntries(keys.map((key, i) => [key, values[i]])), ...values };
  });
}

// The rows of a known table, with the number of all its rows as `total`.
function takeTable(name) {
  const found = DATA.tables.find((each) => each.name === name);
  const rows = found ? readRows(found) : [];
  takenTables.add(name);
  for (const row of rows) for (const [key, value] of Object.entries(row)) if (typeof value === 'bigint') row[key] = Number(value);
  return Object.assign(rows, { total: found?.length ?? 0 });
}

const cutNote = (rows, file) => rows.total > rows.length && note(`These are the longest ${formatCount(rows.length)} of ${formatCount(rows.total)}; ${file} has all.`);

// A row leads by its times, its step, or a text that is the name of a slice.
function leadOfRow(row) {
  const inPage = (time) => (typeof time === 'number' && time >= 0 && time <= DATA.timeline.span ? time : NaN);
  const start = inPage(row.start_ns ?? row.time_ns);
  const end = inPage(row.end_ns ?? (typeof row.duration_ns === 'number' ? start + row.duration_ns : null));
  return toWork(inPage(row.longest_start_ns)) || toRange(start, end) || toMoment(start) ||
    Object.values(row).map((cell) => typeof cell === 'string' && toName(cell)).find(Boolean) ||
    toStep(DATA.steps.find(({ id }) => id === row.step));
}

function plainTable(each, place) {
  const { name, title, length, columns: labels, types } = each;
  const rows = readRows(each);
  const column = (label, i) => {
    const integer = { label, value: i, format: formatCount };
    const short = label.replace(/(?<=.)(_ns|Ns)$/, '');
    switch (types[i]) {
      case 'text': return nameColumn(label, i);
      case 'integer': return integer;
      case 'real': return { label, value: i, format: (real) => (Math.abs(real) < 1 ? formatFigure(real) : real.toLocaleString('en-US', { maximumFractionDigits: 2 })) };
      // Times of day are too large to be told apart in a rounded unit.
      case 'nanoseconds': return rows.some((row) => Math.abs(Number(row[i])) > 1e14) ? integer
        : { label: short, value: i, format: (time) => (time != null && /(start|end)_ns$/.test(snakeCase(label)) ? formatMoment(time) : formatTime(time)) };
      default: return rows.every((row) => Number.isFinite(Number(row[i])))
        ? { label, value: (row) => row[i] && Number(row[i]), format: (_, row) => row[i] ?? '–' } : { label, value: i };
    }
  };
  const lead = SLICES && rows.some(leadOfRow) ? leadOfRow : null;
  return card(`${title ?? name} (${rows.length < length ? `the first ${rows.length} of ` : ''}${counted(length, 'row')})`,
    rows.length ? table(rows, labels.map(column), { lead, key: `tables.${place}`, filter: rows.length > 10 && 'Filter rows' })
      : note(length ? `The page has no room for them; query the table ${name}.` : 'It is empty.'));
}

function tablesSection() {
  const tables = DATA.tables.filter(({ name, title, rows }) => !takenTables.has(name) && (title || rows.length));
  if (tables.length) section('tables', 'Tables', SLICES ? null : 'The capture has no timeline. These are its tables.', tables.map(plainTable));
}
