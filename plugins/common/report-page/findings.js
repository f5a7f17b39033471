// SPDX-License-Identifier: Apache-2.0
// The findings and the health of a capture or a job.

// The keys of evidence that do not speak for themselves.
const EVIDENCE_LABELS = new Map(Object.entries({
  kernel_ns: 'kernel time', named_ns: 'time there', ceded_ns: 'counted elsewhere', ceded_to: 'counted under', device_rank: 'on rank',
  came_last: 'collectives joined last', recorded_frames: 'recorded Python calls',
}));

function evidenceChip(key, value, onclick) {
  const units = [[/_ns$/, formatTime], [/^bytes$|_bytes$/, formatBytes], [/_percent$/, (percent) => `${percent}%`]];
  const [suffix, format] = units.find(([pattern]) => pattern.test(key)) ?? [];
  let text = typeof value === 'object' ? JSON.stringify(value) : String(value);
  if (format) text = format(value);
  else if (typeof value === 'number' && /(^|_)(share|ratio|efficiency)(_|$)/.test(key) && value <= 1) text = formatShare(value);
  else if (typeof value === 'number' && !Number.isInteger(value)) text = String(Number(value.toPrecision(4)));
  const label = EVIDENCE_LABELS.get(key) ?? (key.replace(suffix ?? '', '').replaceAll('_', ' ') || 'size');
  const content = [`${label} `, element('b', {}, text)];
  return onclick ? button(content, onclick, { class: 'chip', title: text }) : element('span', { class: 'chip', title: text }, content);
}

function findingCard(finding, { links, follow, isSaid }) {
  const evidence = Object.entries(finding.evidence ?? {}).filter(([key, value]) => value != null && key !== 'start_ns' && key !== 'end_ns' && !isSaid?.(key, finding));
  const gain = element('div', { class: 'gain' }, finding.recoverable_ns > 0
    ? [element('strong', {}, formatTime(finding.recoverable_ns)), element('div', {}, 'recoverable'),
      finding.share != null && element('div', {}, `${formatShare(finding.share)} of the time`)]
    : [element('strong', {}, '–'), element('div', {}, 'no time measured')]);
  return element('article', { class: `card finding${finding.share >= 0.1 ? ' major' : ''}`, 'data-id': finding.id }, gain,
    element('div', {}, element('h3', {}, finding.title), element('p', {}, finding.advice),
      element('div', { class: 'evidence' }, element('span', { class: 'chip code' }, finding.id),
        evidence.map(([key, value]) => evidenceChip(key, value, follow?.(key, value)))),
      element('div', { class: 'ways' }, links(finding))));
}

// `ways.links(finding)` gives the links under a finding; `ways.follow(key, value)` may give a piece of evidence an action,
// and `ways.isSaid(key, finding)` may leave one out.
function findingsSection(findings, ways) {
  if (findings.length)
    return section('findings', 'Findings', 'Ranked by the time that a fix could win back. No time is counted twice.',
      findings.map((finding) => findingCard(finding, ways)));
  return section('findings', 'Findings', null, element('div', { class: 'card healthy' },
    element('h3', {}, 'No problem found'), note('None of the analyses that could run found time worth recovering.')));
}

function healthSection(health = [], notAnalysed = []) {
  if (!health.length && !notAnalysed.length) return;
  section('health', 'Health', 'What the capture lacks, and what could not be told for that reason.',
    health.length > 0 && card(null, table(health, [
      { label: 'Problem', value: 'problem', kind: 'prose' },
      { label: 'Code', value: 'code', kind: 'code' },
      { label: 'Severity', value: 'severity' },
      { label: 'File', value: (row) => row.file || null, kind: 'prose code' },
    ])),
    notAnalysed.length > 0 && card(null, table(notAnalysed, [
      { label: 'Not analysed', value: (row) => row.analysis.replaceAll('_', ' ') },
      { label: 'Reason', value: 'reason', kind: 'prose' },
    ], { first: 20 })));
}
