// SPDX-License-Identifier: Apache-2.0
// Where the time went, and why the device waited. Each section is left out when the summary lacks its member.

const IDLE_CAUSES = [
  { key: 'lead_in_ns', label: 'Before its first work', colour: 'step' },
  { key: 'host_ns', label: 'Host too slow', colour: 'operator' },
  { key: 'input_ns', label: 'Waiting for input', colour: 'data' },
  { key: 'synchronisation_ns', label: 'Synchronisation', colour: 'wait' },
  { key: 'kernel_gap_ns', label: 'Between kernels', colour: 'runtime' },
  { key: 'other_ns', label: 'Held up after launch', colour: 'annotation' },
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

const percentColumn = (label, value) => ({ label, value, format: (percent) => formatShare(percent == null ? null : percent / 100) });
const ratioColumn = (label, value) => ({ label, value, format: formatShare });
const stepKind = (step) => (step.phase ? `${step.phase} step` : 'step');
const medianTile = (step) => [`${step.steps > 1 ? 'Median' : 'The'} ${stepKind(step)}`, formatTime(step.duration_ns)];
const ways = (label, way) => way && element('div', { class: 'ways' }, link(label, way));

// As on the closing screen, time that a finding counts before the device's first work is idle time.
function withLeadIn(device) {
  const place = findDevice(device.id, device.rank, device.node);
  const leadIn = Math.max(0, ...(DATA.findings ?? []).filter((finding) => deviceOf(finding) === place).map(({ evidence }) => evidence?.lead_in_ns ?? 0));
  return { ...device, lead_in_ns: leadIn, span_ns: Number(device.span_ns) + leadIn, idle_ns: Number(device.idle_ns) + leadIn };
}

function timeSection({ chosen, device: measured, details, name, isBusiest, ofBusiest }) {
  if (!measured) return;
  const device = withLeadIn(measured);
  const { idle, critical_path: path, median_steps: medians = [] } = details;
  const { devices } = DATA;
  const bucketColumn = ({ key, label }) => ratioColumn(label, (row) => row[key] / row.span_ns);
  const lead = sentences(`Where the time of ${name} went, from ${device.lead_in_ns > 0 ? 'the start of the first step to its last work' : 'its first work to its last'}.`,
    device.unrecorded_ns > 0 && `It leaves out ${formatTime(device.unrecorded_ns)} that the capture lacks.`,
    medians[0]?.duration_ns > device.span_ns * 1.01 && 'The step is longer, as it also has the host’s time around that work.', ofBusiest,
    !isBusiest && DATA.idle && !idle && (details.isMissing ? 'With so many devices, only the least busy have their steps and gaps listed.' : 'It runs almost no kernels, so its idle time is not explained.'));
  section('time', 'Time', lead,
    card(null,
      tiles(['Span', formatTime(device.span_ns)],
        ...medians.map(medianTile),
        ['Computing', formatShare(device.compute_ns / device.span_ns)],
        ['Idle', formatShare(device.idle_ns / device.span_ns)],
        ['Kernels', formatCount(device.kernels)]),
      stackedBar(device, BUCKETS)),
    columns(
      idle?.total_ns > 0 && card(`Why it was idle (${counted(idle.gaps, 'gap')})`, stackedBar({ ...idle.causes, lead_in_ns: device.lead_in_ns }, IDLE_CAUSES),
        ways('See the gaps', idle.top_gaps?.length > 0 && (() => address.go('idle')))),
      path?.total_ns > 0 && card(`Critical path${path.step == null ? '' : ` of step ${path.step}`}`, stackedBar(path, PATH_PARTS),
        ways('See its window', toStep({ start_ns: path.start_ns, duration_ns: path.end_ns - path.start_ns })))),
    devices?.length > 1 && tableCard('All devices', devices.map((each, place) => ({ ...withLeadIn(each), place })), [
      { label: 'Device', value: (row) => dotted(nameDevice(row), row.name, row.place === (chosen ?? BUSIEST) && 'shown above') },
      timeColumn('Span', 'span_ns'), ...BUCKETS.map(bucketColumn), countColumn('Kernels', 'kernels'),
    ], { key: 'time', lead: (row) => () => address.go('time', { device: row.place }) }));
}

function stepsSection({ device, details, name, isOneOfMany }) {
  const { steps, step_count: stepCount, step_stride: stepsPerBar, median_steps: medians } = details;
  const phases = takeTable('phase_rates');
  if (!steps.length) return;
  const rates = new Map(takeTable('step_rates').filter((row) => row.device === device?.id && row.rank === (device.rank ?? row.rank)).map((row) => [row.step, row]));
  const rate = (key) => (step) => rates.get(step.id)?.[key];
  const lead = sentences(
    stepCount === 1 ? `The one ${stepKind(steps[0])}, number ${steps[0].id}, took ${formatTime(steps[0].duration_ns)}.` : `${counted(stepCount, 'step')}${isOneOfMany ? ` on ${name}` : ''}.`,
    details.steps_from === 'inferred' && `None is marked; they are inferred from ${details.steps_basis}.`,
    stepCount > 1 && medians?.[0].phase && `By phase: ${medians.map((step) => `${formatCount(step.steps)} ${step.phase}`).join(', ')}.`,
    stepsPerBar > 1 && `Each bar is the longest of ${stepsPerBar}.`,
    stepCount > 1 && SLICES && 'Choose one to see it on the timeline.');
  const list = table(steps, [
    plainColumn('Step', 'id'), { label: 'Phase', value: 'phase' }, countColumn('Requests', 'requests'), countColumn('Tokens', 'tokens'), timeColumn('Length', 'duration_ns'),
    ...BUCKETS.filter(({ key }) => steps.some((step) => step[key] > 0)).map(({ key, label }) => timeColumn(label, key)),
    ratioColumn('FLOP utilisation', rate('flop_utilisation')), figureColumn('Tokens a second', rate('tokens_per_second')),
  ], { first: 3, key: 'steps', lead: SLICES && toStep });
  section('steps', 'Steps', lead,
    card(null, stepCount > 1 ? stepChart(steps) : steps[0].idle_ns != null && stackedBar(steps[0], BUCKETS), list, stepCount === 1 && ways('Show on the timeline', toStep(steps[0]))),
    tableCard('By phase', phases, [
      { label: 'Phase', value: 'phase' }, countColumn('Steps', 'steps'), countColumn('Tokens', 'tokens'), timeColumn('Total', 'duration_ns'), figureColumn('Tokens a second', 'tokens_per_second'),
    ], { lead: ({ phase }) => toStep(steps.find(({ id }) => id === medians.find((step) => step.phase === phase)?.id) ?? steps.find((step) => step.phase === phase)) }));
}

function idleSection({ chosen, details: { idle }, ofDevice }) {
  if (!idle?.top_gaps?.length) return;
  const owner = chosen ?? BUSIEST;
  const tracks = new Set(SLICES ? tracksOf(owner) : []);
  const cause = (gap) => IDLE_CAUSES.find(({ key }) => key === `${gap.cause}_ns`)?.label ?? gap.cause;
  const place = (row) => [row.call, row.operator, row.source].filter(Boolean).join('  at  ') || null;
  const toGap = (gap) => gap && toRange(gap.start_ns, gap.end_ns, gap, owner);
  const toOwn = (name) => toName(name, greatest(SLICES?.singles.filter((slice) => tracks.has(slice.row.track) && SLICES.nameOf(slice) === name) ?? [], lengthOf));
  const toPlace = (row) => toGap(idle.top_gaps.find((gap) => place(gap) === place(row))) ||
    toSlice(row.operator && row.source && SLICES?.linked.find(({ origin, row: { track } }) => tracks.has(track) && origin.source === row.source && origin.operator && SLICES.nameOf(origin.operator) === row.operator)?.origin.operator) ||
    toOwn(row.operator) || toOwn(row.source) || toOwn(row.call);
  section('idle', 'Idle', ofDevice,
    tableCard('What the host ran while the device waited', idle.top_places, [
      nameColumn('Place', place), countColumn('Gaps', 'gaps'), timeColumn('Idle', 'total_ns'), shareColumn('total_ns', idle.total_ns, () => 'operator'),
    ], { sorted: 'Idle', first: 5, key: 'idle.places', lead: toPlace }),
    tableCard('Longest gaps', idle.top_gaps, [
      { label: 'Cause', value: cause }, nameColumn('On the host', place), nameColumn('Next kernel', 'next_kernel'),
      { label: 'At', value: 'start_ns', format: formatMoment }, timeColumn('Length', 'duration_ns'),
    ], { sorted: 'Length', first: 5, key: 'idle.gaps', lead: toGap }));
}

function communicationSection({ device, details: { waits, links }, name, isBusiest, isOneOfMany }) {
  const collectives = takeTable('collective_stats');
  const overlap = device ? { hidden_ns: device.communication_ns - device.exposed_communication_ns, exposed_ns: device.exposed_communication_ns } : DATA.overlap;
  const communicates = overlap?.hidden_ns + overlap?.exposed_ns > 0;
  if (!communicates && !waits?.length && !links?.top.length && !collectives.length) return;
  const total = collectives.every(({ basis }) => basis === 'transfer') ? 'Transfer' : 'Total';
  const toCollective = (row) => toExample(`group ${row.group} ${row.bytes}`, `group ${row.group}`) || toLongest((slice) => slice.role === ROLE.communication);
  section('communication', 'Communication', isOneOfMany && `Of ${name}; the collectives are those of all devices.`,
    communicates && card(null, stackedBar(overlap, [
      { key: 'hidden_ns', label: 'Hidden behind compute', colour: 'compute' },
      { key: 'exposed_ns', label: 'Exposed', colour: 'communication' },
    ])),
    tableCard('Collectives by kind and size', collectives, [
      { label: 'Collective', value: 'collective' }, { ...nameColumn('Group', 'group'), kind: 'name short code' }, { label: 'Parallelism', value: 'parallelism' },
      countColumn('Ranks', 'ranks'), bytesColumn('Size', 'bytes'), countColumn('Calls', 'calls'), timeColumn(total, 'total_duration_ns'), timeColumn('Waiting', 'waiting_ns'),
      { label: 'Bus GB/s', value: 'bus_gigabytes_per_second', format: (speed, row) => (speed != null && row.basis !== 'transfer' ? '≥ ' : '') + formatFigure(speed) },
    ], { sorted: total, first: 5, key: 'communication', lead: SLICES && toCollective }),
    columns(
      tableCard('Waits for other ranks', waits, [
        { label: 'Peer', value: (row) => `Rank ${row.rank}` }, countColumn('Waits', 'waits'), timeColumn('Total', 'total_ns'), timeColumn('Exposed', 'exposed_ns'),
      ], { sorted: 'Total', first: 8, key: 'communication.waits', lead: (row) => isBusiest && toExample(`wait ${row.rank}`) }),
      tableCard('Links', links?.top, [
        { label: 'Link', value: (row) => `To rank ${row.peer}` }, { label: 'Transport', value: 'transport' },
        bytesColumn('Size', 'bytes'), timeColumn('Time', 'total_ns'), figureColumn('GB/s', 'gigabytes_per_second'),
      ], { sorted: 'Time', first: 8, key: 'communication.links', lead: (row) => isBusiest && toExample(`transfer ${row.peer}`) })));
}

function inputSection({ chosen, details, ofDevice }) {
  const { idle } = details;
  const input = { ...details.input, stages: DATA.input?.stages };
  if (!(input.fetches > 0 || input.stages?.length)) return;
  const tracks = new Set(SLICES ? tracksOf(chosen ?? BUSIEST) : []);
  const toFetch = toLongest((slice) => slice.role === ROLE.data && tracks.has(slice.row.track));
  section('input', 'Input', ofDevice, card(null,
    input.fetches > 0 && tiles(['Batches fetched', formatCount(input.fetches)], ['Time fetching', formatTime(input.fetch_ns)],
      ['Longest fetch', formatTime(input.longest_fetch_ns)],
      idle && ['Device idle for it', formatTime(idle.causes.input_ns)]),
    input.stages?.length > 0 && table(input.stages, [
      { label: 'Stage', value: (row) => `${row.name}${row.bottleneck ? ' (bottleneck)' : ''}`, kind: 'prose code' },
      countColumn('Workers', 'workers'), percentColumn('CPU per worker', 'cpu_percent_per_worker'),
      percentColumn('Queue full', 'queue_fill_percent'), { label: 'Advice', value: 'advice', kind: 'prose' },
    ], { lead: toFetch && ((row) => toName(row.name) || toFetch) }),
    ways('See the longest fetch', toFetch)));
}

function memorySection({ isOneOfMany }) {
  const { memory } = DATA;
  if (!memory) return;
  const optional = (label, bytes) => bytes != null && [label, formatBytes(bytes)];
  section('memory', 'Memory', isOneOfMany && `Of device ${memory.device} only.`,
    card(null, tiles(['Peak', formatBytes(memory.peak_bytes)], optional('Reserved', memory.reserved_bytes),
      optional('Untracked', memory.untracked_bytes), optional('Growth per step', memory.growth_bytes_per_step)),
    memory.curve?.length > 0 && memoryChart(memory), ways('See the peak', toMoment(memory.peak_time_ns))),
    tableCard('Live at the peak', memory.live, [
      nameColumn('Owner'), countColumn('Allocations', 'allocations'), bytesColumn('Size', 'bytes'), shareColumn('bytes', memory.peak_bytes),
    ], { sorted: 'Size', first: 5, key: 'memory', lead: SLICES && ((row) => toName(row.name) || toMoment(memory.peak_time_ns)) }));
}
