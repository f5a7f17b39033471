// SPDX-License-Identifier: Apache-2.0
// The sections of a capture's report, in order. Each is left out when the summary lacks its member.

const IDLE_CAUSES = [
  { key: 'host_ns', label: 'Host too slow', colour: 'operator' },
  { key: 'input_ns', label: 'Waiting for input', colour: 'data' },
  { key: 'synchronisation_ns', label: 'Synchronisation', colour: 'wait' },
  { key: 'kernel_gap_ns', label: 'Between kernels', colour: 'runtime' },
  { key: 'other_ns', label: 'Other', colour: 'annotation' },
  { key: 'unknown_ns', label: 'Unknown', colour: 'idle' },
];
const PATH_PARTS = [
  { key: 'compute_ns', label: 'Compute', colour: 'compute' },
  { key: 'communication_ns', label: 'Communication', colour: 'communication' },
  { key: 'copy_ns', label: 'Copy', colour: 'copy' },
  { key: 'host_ns', label: 'Host', colour: 'operator' },
  { key: 'launch_delay_ns', label: 'Launch delay', colour: 'annotation' },
  { key: 'kernel_gap_ns', label: 'Between kernels', colour: 'runtime' },
];

const timeline = DATA.timeline?.slices > DATA.timeline?.slices_left_out ? new Timeline(DATA.timeline) : null;
const show = timeline && ((start, end, margin) => timeline.show(Number(start), Number(end), margin));

const nameColumn = (label, value = 'name') => ({ label, value, kind: 'name code' });
const timeColumn = (label, value) => ({ label, value, format: formatTime });
const countColumn = (label, value) => ({ label, value, format: formatCount });
const bytesColumn = (label, value) => ({ label, value, format: formatBytes });
const percentColumn = (label, value) => ({ label, value, format: (percent) => formatShare(percent == null ? null : percent / 100) });
const shareColumn = (key, total, colourOf = () => 'compute') =>
  ({ label: 'Share', value: (row) => row[key] / total, format: (share, row) => meter(share, colourOf(row)) });
const tableCard = (title, rows, ...rest) => rows?.length > 0 && card(title, table(rows, ...rest));
const restNote = (rest, noun) => rest?.names > 0 && note(`${counted(rest.names, `further ${noun}`)} took ${formatTime(rest.total_ns)} in all.`);

function findings() {
  if (DATA.findings?.length || (DATA.findings && DATA.idle)) return findingsSection(DATA.findings, show);
  section('findings', 'Findings', null, card(null, note(DATA.device
    ? 'The analyses did not run.'
    : 'None. The capture holds no work on a device, so most analyses had nothing to judge.')));
}

const stepKind = (step) => (step.phase ? `${step.phase} step` : 'step');
const medianTile = (step) => [`${step.steps > 1 ? 'Median' : 'The'} ${stepKind(step)}`, formatTime(step.duration_ns)];

function timeSection({ device, devices, idle, critical_path: path, median_steps: medians = [] }) {
  const bucketColumn = ({ key, label }) => ({ label, value: (row) => row[key] / row.span_ns, format: formatShare });
  section('time', 'Time', `Where the time of device ${device.id} went, from its first work to its last.`,
    card(null,
      tiles(['Span', formatTime(device.span_ns)],
        ...medians.map(medianTile),
        ['Computing', formatShare(device.compute_ns / device.span_ns)],
        ['Idle', formatShare(device.idle_ns / device.span_ns)],
        ['Kernels', formatCount(device.kernels)]),
      stackedBar(device, BUCKETS)),
    columns(
      idle?.total_ns > 0 && card(`Why it was idle (${counted(idle.gaps, 'gap')})`, stackedBar(idle.causes, IDLE_CAUSES)),
      path?.total_ns > 0 && card(`Critical path${path.step == null ? '' : ` of step ${path.step}`}`, stackedBar(path, PATH_PARTS))),
    devices?.length > 1 && tableCard('All devices', devices, [
      { label: 'Device', value: (row) => [row.id, row.name].filter((part) => part != null).join(' · ') },
      timeColumn('Span', 'span_ns'), ...BUCKETS.map(bucketColumn), countColumn('Kernels', 'kernels'),
    ]));
}

function stepsSection(steps) {
  if (DATA.step_count === 1)
    return section('steps', 'Steps', `The one ${stepKind(steps[0])}, number ${steps[0].id}, took ${formatTime(steps[0].duration_ns)}.`,
      steps[0].idle_ns != null && card(null, stackedBar(steps[0], BUCKETS)));
  const lead = [
    `${counted(DATA.step_count, 'step')}.`,
    DATA.steps_from === 'inferred' && `None is marked; they are inferred from ${DATA.steps_basis}.`,
    DATA.median_steps?.[0].phase && `By phase: ${DATA.median_steps.map((step) => `${formatCount(step.steps)} ${step.phase}`).join(', ')}.`,
    DATA.steps_per_bar > 1 && `Each bar is the longest of ${DATA.steps_per_bar}.`,
    show && 'Choose one to see it on the timeline.',
  ];
  section('steps', 'Steps', lead.filter(Boolean).join(' '), card(null, stepChart(steps, show)));
}

function kernelsSection({ kernels, operators, hardware }) {
  section('kernels', 'Kernels', `${counted(kernels.calls, 'call')} took ${formatTime(kernels.total_ns)}.`,
    card(null, table(kernels.top, [
      nameColumn('Kernel'), countColumn('Calls', 'calls'), timeColumn('Total', 'total_ns'),
      shareColumn('total_ns', kernels.total_ns, (row) => (row.role === 'communication' ? 'communication' : 'compute')),
      timeColumn('Mean', (row) => row.total_ns / row.calls), timeColumn('Least', 'min_ns'), timeColumn('Most', 'max_ns'),
    ], { sorted: 'Total', filter: 'Filter kernels' }), restNote(kernels.rest, 'kernel')),
    operators?.top.length > 0 && card('Operators, by the device work that they launched', table(operators.top, [
      nameColumn('Operator'), countColumn('Launches', 'calls'), timeColumn('Device time', 'total_ns'),
      timeColumn('Mean', (row) => row.total_ns / row.calls),
    ], { sorted: 'Device time', first: 5 }), restNote(operators.rest, 'operator')),
    tableCard('Use of the hardware', hardware?.top, [
      nameColumn('Kernel', (row) => [row.name, row.shapes].filter(Boolean).join('  ')), timeColumn('Total', 'total_ns'),
      { label: 'Busiest unit', value: (row) => `${row.unit}${row.bound ? ' (its limit)' : ''}` },
      { label: 'Its use', value: 'ratio', format: (ratio) => meter(ratio) }, timeColumn('Headroom', 'headroom_ns'),
    ], { sorted: 'Headroom', first: 5 }));
}

function idleSection(idle) {
  const cause = (gap) => IDLE_CAUSES.find(({ key }) => key === `${gap.cause}_ns`)?.label ?? gap.cause;
  const place = (row) => [row.call, row.operator, row.source].filter(Boolean).join('  at  ') || null;
  const start = (time, gap) => (show ? button(formatTime(time), () => show(gap.start_ns, gap.end_ns), { class: 'link' }) : formatTime(time));
  section('idle', 'Idle', null,
    tableCard('What the host ran while the device waited', idle.top_places, [
      nameColumn('Place', place), countColumn('Gaps', 'gaps'), timeColumn('Idle', 'total_ns'),
      shareColumn('total_ns', idle.total_ns, () => 'operator'),
    ], { sorted: 'Idle', first: 5 }),
    tableCard('Longest gaps', idle.top_gaps, [
      { label: 'Cause', value: cause }, nameColumn('On the host', place), nameColumn('Next kernel', 'next_kernel'),
      { label: 'At', value: 'start_ns', format: start }, timeColumn('Length', 'duration_ns'),
    ], { sorted: 'Length', first: 5 }));
}

function communicationSection({ overlap, waits, links }) {
  section('communication', 'Communication', null,
    overlap && card(null, stackedBar(overlap, [
      { key: 'hidden_ns', label: 'Hidden behind compute', colour: 'compute' },
      { key: 'exposed_ns', label: 'Exposed', colour: 'communication' },
    ])),
    columns(
      tableCard('Waits for other ranks', waits, [
        { label: 'Peer', value: (row) => `Rank ${row.rank}` }, countColumn('Waits', 'waits'),
        timeColumn('Total', 'total_ns'), timeColumn('Exposed', 'exposed_ns'),
      ], { sorted: 'Total', first: 8 }),
      tableCard('Links', links?.top, [
        { label: 'Link', value: (row) => `To rank ${row.peer}` }, { label: 'Transport', value: 'transport' },
        bytesColumn('Size', 'bytes'), timeColumn('Time', 'total_ns'),
        { label: 'GB/s', value: 'gigabytes_per_second', format: (speed) => speed?.toFixed(2) ?? '–' },
      ], { sorted: 'Time', first: 8 })));
}

function inputSection({ input, idle }) {
  section('input', 'Input', null, card(null,
    input.fetches > 0 && tiles(['Batches fetched', formatCount(input.fetches)], ['Time fetching', formatTime(input.fetch_ns)],
      ['Longest fetch', formatTime(input.longest_fetch_ns)],
      idle && ['Device idle for it', formatTime(idle.causes.input_ns)]),
    input.stages?.length > 0 && table(input.stages, [
      { label: 'Stage', value: (row) => `${row.name}${row.bottleneck ? ' (bottleneck)' : ''}`, kind: 'prose code' },
      countColumn('Workers', 'workers'), percentColumn('CPU per worker', 'cpu_percent_per_worker'),
      percentColumn('Queue full', 'queue_fill_percent'), { label: 'Advice', value: 'advice', kind: 'prose' },
    ])));
}

function memorySection(memory) {
  const optional = (label, bytes) => bytes != null && [label, formatBytes(bytes)];
  section('memory', 'Memory', null,
    card(null, tiles(['Peak', formatBytes(memory.peak_bytes)], optional('Reserved', memory.reserved_bytes),
      optional('Untracked', memory.untracked_bytes), optional('Growth per step', memory.growth_bytes_per_step)),
    memory.curve?.length > 0 && memoryChart(memory)),
    tableCard('Live at the peak', memory.live, [
      nameColumn('Owner'), countColumn('Allocations', 'allocations'), bytesColumn('Size', 'bytes'), shareColumn('bytes', memory.peak_bytes),
    ], { sorted: 'Size', first: 5 }));
}

function tablesSection(tables) {
  const isNumber = (cell) => cell === '' || Number.isFinite(Number(cell));
  const formatReal = (real) => (real == null ? '–' : real.toLocaleString('en-US', Math.abs(real) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 }));
  // Cells come as text, since a number would lose the last digits of a 64-bit integer.
  const exact = (cell) => (cell === '' ? null : Number.isSafeInteger(Number(cell)) ? Number(cell) : BigInt(cell));
  const preview = ({ name, title, length, columns: labels, types, rows }) => {
    const column = (label, i) => {
      const text = { label, value: (row) => row[i] || null };
      const integer = { label, value: (row) => exact(row[i]), format: (value) => value?.toLocaleString('en-US') ?? '–' };
      switch (types[i]) {
        case 'text': return { ...text, kind: 'name code' };
        case 'integer': return integer;
        case 'real': return { label, value: (row) => (row[i] === '' ? null : Number(row[i])), format: formatReal };
        // Times of day are too large to be told apart in a rounded unit.
        case 'nanoseconds': return rows.some((row) => Math.abs(row[i]) > 1e14) ? integer : timeColumn(label.replace(/(?<=.)(_ns|Ns)$/, ''), integer.value);
        default: return { ...text, format: rows.every((row) => isNumber(row[i])) ? (cell) => cell ?? '–' : null };
      }
    };
    return card(`${title ?? name} (${rows.length < length ? `the first ${rows.length} of ` : ''}${counted(length, 'row')})`,
      rows.length ? table(rows, labels.map(column)) : note(length ? `The page has no room for them; query the table ${name}.` : 'It is empty.'));
  };
  if (tables.length) section('tables', 'Tables', timeline ? null : 'The capture has no timeline. These are its tables.', tables.map(preview));
}

setFacts(
  DATA.device?.name,
  DATA.devices?.length > 1 && counted(DATA.devices.length, 'device'),
  DATA.rank != null && `Rank ${DATA.rank}${DATA.world_size ? ` of ${DATA.world_size}` : ''}`,
  DATA.step_count > 0 && counted(DATA.step_count, 'step'),
  DATA.timeline && `${formatTime(DATA.timeline.span)} recorded`,
  DATA.health?.length > 0 && `${counted(DATA.health.length, 'note')} under Health`,
  DATA.lists_cut && 'Some lists are cut short',
);
findings();
if (DATA.device) timeSection(DATA);
if (DATA.steps.length) stepsSection(DATA.steps);
if (timeline) timelineSection(timeline, DATA.timeline);
if (DATA.kernels?.top.length) kernelsSection(DATA);
if (DATA.idle?.top_gaps?.length) idleSection(DATA.idle);
if (DATA.overlap?.communication_ns > 0 || DATA.waits?.length || DATA.links?.top.length) communicationSection(DATA);
if (DATA.input?.fetches > 0 || DATA.input?.stages?.length) inputSection(DATA);
if (DATA.memory) memorySection(DATA.memory);
flameSection(DATA.flame);
tablesSection(DATA.tables?.filter(({ title, rows }) => title || rows.length) ?? []);
healthSection(DATA.health, DATA.not_analysed);
