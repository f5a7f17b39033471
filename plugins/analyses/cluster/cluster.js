// SPDX-License-Identifier: Apache-2.0
// The cluster's page: findings, the rank-by-step heat map, the ranks and the link matrix.

const PARTS = [
  { key: 'compute_ns', label: 'Compute', colour: 'compute' },
  { key: 'host_ns', label: 'Host', colour: 'idle' },
  { key: 'input_ns', label: 'Input', colour: 'data' },
  { key: 'waiting_ns', label: 'Communication and waiting', colour: 'communication' },
];
const formatSpeed = (speed) => `${Number(speed.toPrecision(3))} GB/s`;
const signed = (value, format) => (value == null ? '–' : `${value > 0 ? '+' : ''}${format(value)}`);

function scale(low, high, colourName) {
  return element('div', { class: 'scale' }, low,
    element('i', { style: `background: linear-gradient(90deg, var(--sunken), var(--${colourName}))` }), high);
}

// `cells` are {row, column, strength from 0 to 1, text, tip}. `rows` and `columns` are their labels.
function grid({ label, rows, columns: heads, rowTitle, columnTitle, cells, colourName, square }) {
  const node = element('div');
  return keepDrawn(node, (width) => {
    const [left, top] = [58, 38];
    const cellWidth = Math.min((width - left) / heads.length, square ? 56 : 160);
    const cellHeight = square ? cellWidth : clamp(560 / rows.length, 5, 26);
    const gap = Math.min(cellWidth, cellHeight) > 9 ? 2 : 0.5;
    const height = top + cellHeight * rows.length + 6;
    const box = (row, column, across = 1) => ({
      x: left + column * cellWidth, y: top + row * cellHeight, width: across * cellWidth - gap, height: cellHeight - gap, rx: gap,
    });
    const every = (labels, size, needed, draw) => labels.map((text, i) => i % Math.ceil(needed / size) === 0 && draw(String(text), i));
    const drawCell = (cell) => [
      shape('rect', {
        ...box(cell.row, cell.column), class: 'cell', fill: `var(--${colourName})`, 'fill-opacity': 0.07 + 0.93 * clamp(cell.strength, 0, 1),
        onpointermove: (event) => showTip(event, ...cell.tip), onpointerleave: hideTip,
      }),
      cellWidth >= 44 && cellHeight >= 16 && shape('text', {
        x: left + (cell.column + 0.5) * cellWidth - 1, y: top + (cell.row + 0.5) * cellHeight + 3, 'text-anchor': 'middle',
        class: cell.strength > 0.6 ? 'value strong' : 'value',
      }, cell.text),
    ];
    node.replaceChildren(shape('svg', { class: 'chart grid', height, role: 'img', 'aria-label': label },
      shape('text', { x: left, y: 11 }, columnTitle), shape('text', { x: left - 8, y: top - 8, 'text-anchor': 'end' }, rowTitle),
      square && shape('rect', { x: left - 1, y: top - 1, width: cellWidth * heads.length, height: cellHeight * rows.length, fill: 'none', class: 'rule' }),
      every(heads, cellWidth, 36, (text, i) => shape('text', { x: left + (i + 0.5) * cellWidth, y: top - 8, 'text-anchor': 'middle' }, text)),
      every(rows, cellHeight, 15, (text, i) => shape('text', { x: left - 8, y: top + (i + 0.5) * cellHeight + 3, 'text-anchor': 'end' }, text)),
      cells.map(drawCell)));
  });
}

function heatSection({ hasSteps, perRow, perColumn, rows, columns: steps, cells }) {
  if (!cells.length) return;
  const rounds = cells.map(([row, column, rank, step, usual, compute, host, input, own, waiting]) =>
    ({ row, column, rank, step, compute, host, input, own, waiting, extra: usual > 0 ? own / usual - 1 : 0 }));
  const percent = (share) => `${Math.round(share * 100) || 0}%`;
  const views = [
    { name: 'Own time against the median', colourName: 'wait', get: (round) => round.extra, least: 0.25, format: (share) => signed(Math.round(share * 100) / 100, percent) },
    { name: 'Communication and waiting', colourName: 'communication', get: (round) => round.waiting, least: 1, format: formatTime },
    { name: 'Step time', colourName: 'compute', get: (round) => round.own + round.waiting, least: 1, format: formatTime },
  ];
  const tip = (round) => [
    `Rank ${round.rank}${hasSteps ? `, step ${round.step}` : ''}`,
    `Own time ${formatTime(round.own)}, ${signed(round.extra, formatShare)} against the median`,
    `Compute ${formatTime(round.compute)} · host ${formatTime(round.host)} · input ${formatTime(round.input)}`,
    `Communication and waiting ${formatTime(round.waiting)}`,
  ];
  const holder = element('div');
  const buttons = views.map((view) => button(view.name, () => show(view)));
  function show(view) {
    const most = Math.max(view.get(greatest(rounds, view.get)), view.least);
    buttons.forEach((each, i) => each.setAttribute('aria-pressed', views[i] === view));
    holder.replaceChildren(grid({
      label: `Heat map of ranks by step: ${view.name}`, rows, columns: hasSteps ? steps : ['all'], rowTitle: 'Rank', columnTitle: 'Step',
      colourName: view.colourName,
      cells: rounds.map((round) => ({ ...round, strength: view.get(round) / most, text: view.format(view.get(round)), tip: tip(round) })),
    }), scale(view.format(0), view.format(most), view.colourName));
    redrawAll();
  }
  show(views[0]);
  section('heat-map', 'Heat map', 'Own time is a step less its exposed communication and waiting. A slow rank has more of it; those that wait for it do not.',
    card(null, element('div', { class: 'toolbar' }, buttons), holder,
      perRow * perColumn > 1 && note(`A cell stands for ${counted(perRow, 'rank')} and ${counted(perColumn, 'step')}, and shows the one furthest above the median.`)));
}

function ranksSection(ranks) {
  if (!ranks.length) return;
  const compared = ranks.some((rank) => rank.extra_own_ns != null);
  const rows = compared ? [...ranks].sort((a, b) => (b.extra_own_ns ?? 0) - (a.extra_own_ns ?? 0)) : ranks;
  const split = (_, rank) => element('div', { class: 'split' }, PARTS.map((part) =>
    element('i', { title: part.label, style: `flex: ${Math.max(rank[part.key], 0)}; background: var(--${part.colour})` })));
  section('ranks', 'Ranks', 'Each has results of its own, in the folder named for its capture.', card(null, legend(PARTS), table(rows, [
    { label: 'Rank', value: 'rank', format: String },
    { label: 'Capture', value: 'capture', kind: 'name code' },
    { label: 'Extra own time', value: 'extra_own_ns', format: formatTime },
    ...PARTS.map((part) => ({ label: part.key === 'waiting_ns' ? 'Waiting' : part.label, value: part.key, format: formatTime })),
    { label: 'Split', value: 'own_ns', format: split },
  ], { sorted: compared && 'Extra own time' })));
}

function collectivesSection(groups = [], shapes = []) {
  if (!groups.length) return;
  const plain = (value) => String(value ?? '–');
  section('collectives', 'Collectives', 'The last rank to arrive waits for nobody, so its time is the transfer. The rest of any other rank’s is waiting.',
    card('Groups', table(groups, [
      { label: 'Group', value: 'name', kind: 'name code' },
      { label: 'Parallelism', value: (row) => row.parallelism && row.parallelism + (row.inferred ? ' (inferred)' : ''), format: plain },
      { label: 'Ranks', value: (row) => row.members ?? row.size, format: plain },
      { label: 'Captured', value: 'captured', format: formatCount },
      { label: 'Transfer', value: 'transfer_ns', format: formatTime },
      { label: 'Waiting', value: 'waiting_ns', format: formatTime },
      { label: 'Came last', value: 'last_rank', format: plain },
    ])),
    card('By kind and size', table(shapes, [
      { label: 'Collective', value: 'collective' },
      { label: 'Group', value: 'group', kind: 'name code' },
      { label: 'Size', value: 'bytes', format: formatBytes },
      { label: 'Calls', value: 'calls', format: formatCount },
      { label: 'Transfer', value: 'total_ns', format: formatTime },
      { label: 'Bus bandwidth', value: 'bus_gigabytes_per_second', format: (speed) => (speed == null ? '–' : formatSpeed(speed)) },
    ])));
}

function linksSection({ side, perCell, cells }, links = []) {
  if (!links.length) {
    section('links', 'Links', null, card('Link matrix', note('These captures record no transfers between ranks.')));
    return;
  }
  const all = cells.map(([src, dst, bytes, speed, transport]) => ({ src, dst, bytes, speed, transport }));
  const fastest = new Map();
  for (const link of all) fastest.set(link.transport, Math.max(fastest.get(link.transport) ?? 0, link.speed));
  const labels = Array.from({ length: side }, (_, i) => i * perCell);
  const matrix = grid({
    label: 'Link matrix', rows: labels, columns: labels, rowTitle: 'From', columnTitle: 'To', colourName: 'wait', square: true,
    cells: all.map((link) => ({
      row: Math.floor(link.src / perCell), column: Math.floor(link.dst / perCell),
      strength: 0.1 + 0.9 * (1 - link.speed / (fastest.get(link.transport) || 1)), text: String(Number(link.speed.toPrecision(3))),
      tip: [`Rank ${link.src} to rank ${link.dst}`, `${formatSpeed(link.speed)} ${link.transport}`, formatBytes(link.bytes)],
    })),
  });
  section('links', 'Links', 'Bandwidth in GB/s, from the large transfers where there are any.', columns(
    card('Link matrix', matrix, scale('the fastest of its kind', 'stalled', 'wait'),
      perCell > 1 && note(`A cell stands for ${perCell} by ${perCell} ranks, and shows their slowest link.`)),
    card('Slowest links', table(links, [
      { label: 'From', value: 'src', format: String },
      { label: 'To', value: 'dst', format: (rank) => String(rank ?? '?') },
      { label: 'Kind', value: 'transport' },
      { label: 'Size', value: 'bytes', format: formatBytes },
      { label: 'Time', value: 'total_ns', format: formatTime },
      { label: 'Bandwidth', value: 'gigabytes_per_second', format: formatSpeed },
    ], { first: 14 }))));
}

setFacts(counted(DATA.captures, 'capture'), DATA.steps.length > 0 && counted(DATA.steps.length, 'step'),
  DATA.missing_ranks && `missing ranks: ${DATA.missing_ranks}`);
if (DATA.not_compared)
  section('comparison', 'Comparison', null, card('Nothing could be compared', note(`The reason: ${DATA.not_compared}. Each capture has results of its own.`)));
if (DATA.findings.length || !DATA.not_compared) findingsSection(DATA.findings, { links: () => null });
heatSection(DATA.heat);
ranksSection(DATA.ranks);
collectivesSection(DATA.groups, DATA.collectives);
linksSection(DATA.matrix, DATA.slowest_links);
healthSection(DATA.health, DATA.not_analysed);
address.open();
