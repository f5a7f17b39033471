// SPDX-License-Identifier: Apache-2.0
// The cluster's page: findings, the ranks over time and by step, their collectives and links.

const PARTS = [
  { key: 'compute_ns', label: 'Compute', colour: 'compute' },
  { key: 'host_ns', label: 'Host', colour: 'idle' },
  { key: 'input_ns', label: 'Input', colour: 'data' },
  { key: 'waiting_ns', label: 'Communication and waiting', colour: 'communication' },
];
const formatSpeed = (speed) => (speed == null ? '–' : `${formatFigure(speed)} GB/s`);
const signed = (value, format) => (value == null ? '–' : `${value > 0 ? '+' : ''}${format(value)}`);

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
  const buttons = views.map((view) => button(view.name, () => address.go(null, { heat: views.indexOf(view) || null })));
  let shown;
  function show(view) {
    shown = view;
    const most = Math.max(view.get(greatest(rounds, view.get)), view.least);
    buttons.forEach((each, i) => each.setAttribute('aria-pressed', views[i] === view));
    holder.replaceChildren(grid({
      label: `Heat map of ranks by step: ${view.name}`, rows, columns: hasSteps ? steps : ['all'], rowTitle: 'Rank', columnTitle: 'Step',
      colourName: view.colourName,
      cells: rounds.map((round) => ({
        ...round, strength: view.get(round) / most, text: view.format(view.get(round)), tip: tip(round), href: reportOf(round.rank, stepView(hasSteps ? round.step : null)),
      })),
    }), scale(view.format(0), view.format(most), view.colourName));
  }
  address.watch(() => {
    const view = views[address.number('heat')] ?? views[0];
    if (view !== shown) show(view);
  });
  section('heat-map', 'Heat map', 'Own time is a step less its exposed communication and waiting. A slow rank has more of it; those that wait for it do not. A cell opens that rank’s report at that step.',
    card(null, element('div', { class: 'toolbar' }, buttons), holder,
      perRow * perColumn > 1 && note(`A cell stands for ${counted(perRow, 'rank')} and ${counted(perColumn, 'step')}, and shows the one furthest above the median.`)));
}

function ranksSection(ranks) {
  if (!ranks.length) return;
  const compared = ranks.some((rank) => rank.extra_own_ns != null);
  const rows = compared ? [...ranks].sort((a, b) => (b.extra_own_ns ?? 0) - (a.extra_own_ns ?? 0)) : ranks;
  const split = (_, rank) => element('div', { class: 'split' }, PARTS.map((part) =>
    element('i', { title: part.label, style: `flex: ${Math.max(rank[part.key], 0)}; background: var(--${part.colour})` })));
  const timed = ranks.some((rank) => rank.own_ns + rank.waiting_ns > 0);
  const title = DATA.numbered ? 'Ranks' : 'Captures';
  const lead = sentences('Times are summed over the steps.', compared && DATA.pipeline?.length > 0 && 'Extra own time is against the ranks of the same stage.');
  section('ranks', title, DATA.numbered ? `${lead} A row opens that rank’s report.` : 'A row opens that capture’s report.',
    card(null, timed && legend(PARTS), table(rows, [
      DATA.numbered && plainColumn('Rank', 'rank'),
      { ...nameColumn('Capture', 'capture'), render: (rank) => reportLink(rank.capture, rank.rank) },
      plainColumn('Stage', 'stage'), timeColumn('Extra own time', 'extra_own_ns'),
      ...(timed ? PARTS : []).map((part) => timeColumn(part.key === 'waiting_ns' ? 'Waiting' : part.label, part.key)),
      countColumn('Came last', 'came_last'), timed && { label: 'Split', value: 'own_ns', format: split },
    ], { sorted: compared && 'Extra own time', key: 'ranks', filter: ranks.length > 10 && 'Filter by capture', lead: (rank) => toReport(rank.rank) })),
    tableCard('Stages of the pipeline', DATA.pipeline, [
      plainColumn('Stage', 'stage'), plainColumn('Ranks', 'ranks'), timeColumn('Compute', 'compute_ns'), timeColumn('Bubble', 'bubble_ns'),
      { label: 'Of its time', value: (stage) => stage.bubble_ns / stage.duration_ns, format: (share) => meter(share, 'communication') },
    ], { key: 'ranks.stages', lead: (stage) => toReport(firstRank(stage.ranks)) }));
}

function othersSection(reports) {
  const rows = Object.entries(reports).map(([name, href]) => ({ name, href }));
  if (!rows.length) return;
  section('others', 'Not compared', 'These captures have no timeline to compare. A row opens that capture’s report.', card(null, table(rows, [
    { ...nameColumn('Capture'), render: ({ name, href }) => element('a', { class: 'link', href }, name) },
  ], { lead: ({ href }) => () => address.leave(href) })));
}

function collectivesSection(groups = [], shapes = []) {
  if (!groups.length) return;
  const toGroup = (group) => [group?.last_rank, firstRank(group?.members), group?.members == null ? DATA.ranks[0].rank : null].map((rank) => toReport(rank, 'communication')).find(Boolean);
  section('collectives', 'Collectives', sentences('The last rank to arrive waits for nobody, so its time is the transfer. The rest of any other rank’s is waiting.',
    DATA.missing_ranks && 'Waits for the missing ranks count as transfer here.'),
    card('Groups', table(groups, [
      nameColumn('Group'), { label: 'Parallelism', value: (row) => row.parallelism && row.parallelism + (row.inferred ? ' (inferred)' : '') },
      plainColumn('Ranks', (row) => row.members ?? row.size), countColumn('Captured', 'captured'),
      timeColumn('Transfer', 'transfer_ns'), timeColumn('Waiting', 'waiting_ns'), plainColumn('Came last', 'last_rank'),
    ], { key: 'collectives.groups', lead: toGroup })),
    tableCard('By kind and size', shapes, [
      { label: 'Collective', value: 'collective' }, nameColumn('Group', 'group'), bytesColumn('Size', 'bytes'), countColumn('Calls', 'calls'), timeColumn('Transfer', 'total_ns'),
      { label: 'Bus bandwidth', value: 'bus_gigabytes_per_second', format: (speed, row) => (speed != null && row.basis !== 'transfer' ? '≥ ' : '') + formatSpeed(speed) },
    ], { sorted: 'Transfer', key: 'collectives', lead: (row) => toGroup(groups.find(({ name }) => name === row.group)) }));
}

function linksSection({ side, perCell, cells }, links = []) {
  if (!links.length) return;
  const all = cells.map(([src, dst, bytes, speed, transport]) => ({ src, dst, bytes, speed, transport }));
  const fastest = new Map();
  for (const link of all) fastest.set(link.transport, Math.max(fastest.get(link.transport) ?? 0, link.speed));
  const labels = Array.from({ length: side }, (_, i) => i * perCell);
  const matrix = grid({
    label: 'Link matrix', rows: labels, columns: labels, rowTitle: 'From', columnTitle: 'To', colourName: 'wait', square: true,
    cells: all.map((link) => ({
      row: Math.floor(link.src / perCell), column: Math.floor(link.dst / perCell),
      strength: 0.1 + 0.9 * (1 - link.speed / (fastest.get(link.transport) || 1)), text: String(Number(link.speed.toPrecision(3))),
      tip: [`Rank ${link.src} to rank ${link.dst}`, `${formatSpeed(link.speed)} ${link.transport}`, formatBytes(link.bytes)], href: reportOf(link.src, 'communication'),
    })),
  });
  section('links', 'Links', 'Bandwidth in GB/s, from the large transfers where there are any.', columns(
    card('Link matrix', matrix, scale('the fastest of its kind', 'stalled', 'wait'),
      perCell > 1 && note(`A cell stands for ${perCell} by ${perCell} ranks, and shows their slowest link.`)),
    card('Slowest links', table(links, [
      plainColumn('From', 'src'), plainColumn('To', 'dst'), { label: 'Kind', value: 'transport' }, bytesColumn('Size', 'bytes'), timeColumn('Time', 'total_ns'),
      { label: 'Bandwidth', value: 'gigabytes_per_second', format: formatSpeed },
    ], { first: 14, key: 'links', lead: (row) => toReport(row.src, 'communication') }))));
}

setFacts(!DATA.not_compared && counted(DATA.captures, 'capture'), DATA.numbered && DATA.steps.length > 0 && counted(DATA.steps.length, 'step'),
  DATA.missing_ranks && `missing ranks: ${DATA.missing_ranks}`, DATA.lists_cut && 'Some lists are cut short');
if (DATA.not_compared)
  section('comparison', 'Comparison', null, card('Nothing could be compared', note(`The reason: ${DATA.not_compared}. Each capture has results of its own.`)));
if (DATA.findings.length || !DATA.not_compared) findingsSection(DATA.findings, findingWays);
if (DATA.timeline) timelineSection();
if (!DATA.not_compared) heatSection(DATA.heat);
ranksSection(DATA.ranks);
othersSection(DATA.other_reports);
collectivesSection(DATA.groups, DATA.collectives);
linksSection(DATA.matrix, DATA.slowest_links);
healthSection(DATA.health, DATA.not_analysed);
address.open();
