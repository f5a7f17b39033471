// SPDX-License-Identifier: Apache-2.0
// What the selected slice is, where it comes from and what it launched.

const MOST_LISTED_KERNELS = 20;

// The time in the trace files, which a Number cannot hold.
const exactTime = (offset) => `${BigInt(DATA.origin) + BigInt(offset)} ns`;

// A title and a line.
function describeSlice(slice) {
  const when = `${formatTime(lengthOf(slice))} at ${formatMoment(slice.start)}`;
  return slice.count === 1
    ? [SLICES.nameOf(slice), `${ROLES[slice.role].label}, ${when}`]
    : [`${formatCount(slice.count)} short slices, merged`, `${when}, ${Math.round(slice.filled * 100)}% busy; the longest is ${SLICES.nameOf(slice)}`];
}

const sliceLink = (slice, remark = formatTime(lengthOf(slice))) =>
  element('div', { class: 'named' }, link(SLICES.nameOf(slice), () => showSlice(slice), { title: SLICES.nameOf(slice) }), element('span', {}, remark));

function originFacts({ module, shapes, types, source }) {
  const tensors = shapes?.replace(/,\[\]|\[\],/g, '');
  return [
    ['Module', module?.replaceAll('/', ' / ')],
    ['Shapes', tensors && tensors !== '[[]]' && dotted(tensors, [...new Set(types?.split(';'))].filter((type) => /\d|bool/.test(type)).join(', '))],
    ['Source', source],
  ];
}

function workFacts(slice) {
  if (!slice.origin) return [['Launch', slice.count === 1 && 'Left out of this page for want of room. The longest call of each kernel has its own.']];
  const { launch, operator } = slice.origin;
  const delay = slice.start - launch?.start;
  return [
    ['Operator', operator && sliceLink(operator)],
    ['Launch', launch ? launch !== operator && sliceLink(launch, `${formatTime(Math.abs(delay))} ${delay < 0 ? 'later' : 'earlier'}`) : !operator && 'None is in the capture.'],
    ...originFacts(slice.origin),
  ];
}

function hostFacts(slice, launched) {
  const own = launched.find(({ origin }) => origin.operator === slice || origin.launch === slice)?.origin;
  const outer = slice.role === ROLE.frame ? null : SLICES.around(slice).at(-1);
  const isPartial = DATA.timeline.links_left_out > 0;
  const kernels = launched.length > 0 && [
    launched.length > 1 && element('div', {}, `${isPartial ? 'At least ' : ''}${formatCount(launched.length)}, in ${formatTime(sum(launched, lengthOf))}; the longest first`),
    [...launched].sort((a, b) => lengthOf(b) - lengthOf(a)).slice(0, MOST_LISTED_KERNELS).map((work) => sliceLink(work)),
  ];
  const none = slice.role === ROLE.operator && (isPartial ? 'None among those whose launches this page keeps.' : 'None.');
  return [['Within', outer && sliceLink(outer)], ...(own ? originFacts(own) : []), ['Kernels', kernels || none]];
}

function inspect({ selected: slice, launched, mark }, steps) {
  const marked = mark && element('span', { class: 'marked' }, `Marked: ${formatTime(mark[1] - mark[0])} at ${formatMoment(mark[0])}`);
  if (!slice) {
    return element('div', { class: 'status' }, marked, note('Select a slice to see its launch, operator, module, shapes and source line.'),
      element('p', { class: 'note keys' }, 'Drag or A, D to pan. Ctrl + wheel or W, S to zoom. Click or arrow keys to select; double-click or Enter to zoom to it.'));
  }
  const [title, line] = describeSlice(slice);
  const step = steps.find(({ start_ns: start, duration_ns: length }) => slice.start >= start && slice.start < start + length);
  const facts = (isWork(slice) ? workFacts(slice) : slice.count === 1 ? hostFacts(slice, launched) : []).filter(([, value]) => value);
  return [
    element('div', { class: 'status' }, element('b', { class: 'code', title }, title), element('p', {}, dotted(line, step && `step ${step.id}`)),
      element('p', { class: 'note keys' }, dotted(slice.row.track.title, `starts at ${exactTime(slice.start)}`)), marked),
    element('dl', {}, facts.map(([label, value]) => [element('dt', {}, label), element('dd', {}, value)])),
  ];
}
