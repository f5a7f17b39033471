// SPDX-License-Identifier: Apache-2.0
// The busy time: by kernel, by operator and shape, and against the hardware's limits.

const CATEGORY_COLOURS = ['compute', 'operator', 'frame', 'transfer', 'data', 'runtime', 'wait', 'annotation', 'step', 'derived'];

// overview/costs.c describes the rows. A name that two sources share comes once for each.
function readCosts({ rows }) {
  const byName = new Map();
  records(rows, 6, (number, calls, total, least, most, slice) => {
    const name = DATA.timeline.names[number];
    const key = name.endsWith('…') ? number : name;
    const known = byName.get(key) ?? { name, calls: 0, total: 0, least, most, example: SLICES.all[slice] };
    byName.set(key, { ...known, calls: known.calls + calls, total: known.total + total, least: Math.min(known.least, least), most: Math.max(known.most, most) });
  });
  return [...byName.values()].sort((a, b) => b.total - a.total);
}

function restNote(costs, rows, noun, where) {
  const further = costs.names - costs.rows.length / 6;
  return further > 0 && note(`${counted(further, `further ${noun}`)} took ${formatTime(costs.total_ns - sum(rows, (row) => row.total))} in all; ${where} has them.`);
}

// A row that names its kernel by type leads to the operators of that type.
function toKernelType({ name, shapes }, operators) {
  const digits = (text) => text?.match(/\d+/g)?.join();
  const alike = operators.filter((row) => row.name === name || row.kernel === name);
  return toOperator(alike.find((row) => digits(row.input_shapes) === digits(shapes)) ?? alike[0]) || toName(name);
}

const toOperator = (row) => row && (toWork(row.longest_start_ns) || toName(row.kernel));

function kernelsSection(scope) {
  const { kernels } = scope;
  if (!kernels?.calls) return;
  const rows = readCosts(kernels);
  const operators = takeTable('operator_stats');
  section('kernels', 'Kernels', sentences(`${counted(kernels.calls, 'call')} took ${formatTime(kernels.total_ns)}.`, scope.ofCosts, 'A row leads to its longest call.'),
    card(null, table(rows, [
      nameColumn('Kernel'), countColumn('Calls', 'calls'), timeColumn('Total', 'total'),
      shareColumn('total', kernels.total_ns, (row) => (row.example?.role === ROLE.communication ? 'communication' : 'compute')),
      timeColumn('Mean', (row) => row.total / row.calls), timeColumn('Least', 'least'), timeColumn('Most', 'most'),
    ], { sorted: 'Total', filter: 'Filter kernels', key: 'kernels', lead: (row) => toName(row.name, row.example ?? undefined) }),
    restNote(kernels, rows, 'kernel', 'kernel_stats.csv')),
    tableCard(sentences('Use of the hardware', scope.ofAll && '(all devices)'), DATA.hardware?.top, [
      nameColumn('Kernel', (row) => sentences(row.name, row.shapes)), timeColumn('Total', 'total_ns'),
      { label: 'Busiest unit', value: (row) => `${row.unit}${row.bound ? ' (its limit)' : ''}` },
      { label: 'Its use', value: 'ratio', format: (ratio) => meter(ratio) }, timeColumn('Headroom', 'headroom_ns'),
    ], { sorted: 'Headroom', first: 5, key: 'kernels.hardware', lead: (row) => toKernelType(row, operators) }));
}

function categoriesCard(categories, colourOf, operators) {
  const lead = ({ category }) => (category === 'communication'
    ? toLongest((slice) => isWork(slice) && slice.role === ROLE.communication) : toOperator(operators.find((row) => row.category === category)));
  return tableCard('By category', categories, [
    { label: 'Category', value: 'category' }, countColumn('Kernels', 'kernels'), timeColumn('Total', 'total_duration_ns'),
    { label: 'Share', value: 'share', format: (share, row) => meter(share, colourOf(row.category)) },
  ], { sorted: 'Total', first: 8, key: 'operators.categories', lead });
}

function launchesCard(scope) {
  const rows = scope.operators ? readCosts(scope.operators) : [];
  const lead = (row) => toName(row.name, row.example?.origin?.operator ?? undefined);
  // MindSpore's names differ only after their namespaces, where a narrow column ends.
  const render = ({ name }) => name.replace(/^(\w+::){2,}(?=\w+$)/, '');
  return rows.length > 0 && card(sentences('By the work that each launched', scope.ofAll && !scope.ofCosts && '(this device)'), table(rows, [
    { ...nameColumn('Operator'), render }, countColumn('Launches', 'calls'), timeColumn('Total', 'total'), timeColumn('Mean', (row) => row.total / row.calls),
  ], { sorted: 'Total', first: 8, key: 'operators.launches', lead }), restNote(scope.operators, rows, 'operator', 'operator_stats.csv'));
}

function operatorsSection(scope) {
  const [operators, categories, peaks] = ['operator_stats', 'category_stats', 'device_peaks'].map(takeTable);
  const others = categories.map(({ category }) => category).filter((category) => category !== 'communication' && category !== 'copy');
  const colourOf = (category) => (others.includes(category) ? CATEGORY_COLOURS[others.indexOf(category)] ?? 'other' : category === 'copy' ? 'copy' : 'communication');
  const roofline = rooflineChart(operators, peaks, colourOf, toOperator);
  const launches = launchesCard(scope);
  if (!operators.length && !categories.length && !launches) return;
  const { covered_share: covered, estimated_ns: estimated } = DATA.coverage ?? {};
  const lead = sentences('Device time, by what it was spent on.', scope.ofAll,
    covered > 0 && `FLOPs or bytes are known for ${formatShare(covered)} of it${estimated > 0 ? '; ≈ marks an estimate' : ''}.`,
    DATA.not_analysed?.filter(({ analysis }) => analysis === 'roofline').map(({ reason }) => `Roofline: ${reason}.`).join(' '));
  const efficiency = (share, row) => (share == null ? '–' : [row.estimated ? '≈ ' : null, meter(share, colourOf(row.category))]);
  section('operators', 'Operators', lead,
    roofline && card('Roofline', roofline),
    operators.length > 0 && card('By operator and shape', table(operators, [
      { ...nameColumn('Operator'), kind: 'name short code' }, { ...nameColumn('Shapes', 'input_shapes'), kind: 'name short code' },
      { label: 'Category', value: 'category' }, countColumn('Calls', 'calls'), timeColumn('Total', 'total_duration_ns'),
      figureColumn('TFLOP/s', (row) => row.tflops_per_second || null), figureColumn('TB/s', 'terabytes_per_second'), { label: 'Bound', value: 'bound' },
      { label: 'Of the roofline', value: 'efficiency', format: efficiency },
    ], { sorted: 'Total', filter: 'Filter operators', key: 'operators', lead: toOperator }), cutNote(operators, 'operator_stats.csv')),
    columns(categoriesCard(categories, colourOf, operators), launches));
}
