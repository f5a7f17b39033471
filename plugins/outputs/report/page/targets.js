// SPDX-License-Identifier: Apache-2.0
// Where on the timeline a finding, a name or a row leads. Each `to` function gives an action, or nothing.

// The place of a device in DATA.devices, if there is a choice.
function findDevice(id, rank, node) {
  const place = DATA.devices?.findIndex((device) => device.id === id && device.rank === rank && device.node === node);
  return DATA.devices?.length > 1 && place >= 0 ? place : null;
}

const deviceOf = ({ evidence }) => findDevice(evidence?.device, evidence?.device_rank, evidence?.node);
const BUSIEST = DATA.device && findDevice(DATA.device.id, DATA.device.rank, DATA.device.node);
const tracksOf = (device) => DATA.timeline.devices?.[device]?.tracks.map((number) => SLICES.tracks[number]) ?? SLICES.tracks;

function show(changes) {
  address.go('timeline', { from: null, to: null, mark: null, slice: null, find: null, step: null, ...changes });
}

// The view takes in the other ends of its arrows, unless the slice would then be too thin to see.
function showSlice(slice, changes) {
  const others = [slice.origin?.launch, slice.origin?.operator, ...SLICES.launchedIn(slice)].filter(Boolean);
  const near = [slice, ...others.filter((other) => Math.max(other.end, slice.end) - Math.min(other.start, slice.start) <= 150 * lengthOf(slice))];
  const { from, to } = markedRange(greatest(near, ({ start }) => -start).start, greatest(near, ({ end }) => end).end, near.length > 1 ? 0.25 : 1);
  const device = address.number('device');
  show({ from, to, slice: slice.number, device: tracksOf(device).includes(slice.row.track) ? device : null, ...changes });
}

// What a range is about: the work that begins it, or else what the host ran in most of it, by name if it can.
function findSubject(start, end, names, device) {
  const tracks = new Set(tracksOf(device));
  const overlap = (slice) => Math.min(slice.end, end) - Math.max(slice.start, start);
  const within = SLICES.singles.filter((slice) => overlap(slice) > 0 && tracks.has(slice.row.track));
  const choices = [
    within.filter((slice) => isWork(slice) && slice.start === start && slice.end <= end),
    ...names.map((name) => within.filter((slice) => SLICES.nameOf(slice) === name || SLICES.nameOf(slice).endsWith(`@${name}`))),
    within.filter((slice) => isWork(slice) && overlap(slice) > (end - start) / 2),
    within.filter((slice) => [ROLE.operator, ROLE.data, ROLE.runtime].includes(slice.role)),
  ];
  return greatest(choices.find((slices) => slices.length) ?? [], (slice) => overlap(slice) - lengthOf(slice) / 1e9);
}

// `about` may name what is to be selected in the range. If it blames nothing there, that is the work which was held up.
function viewOfRange(start, end, about, device) {
  const names = [about.kernel, about.collective, about.operator, about.call, about.range, about.source].filter((name) => typeof name === 'string');
  const heldUp = !names.length && about.next_kernel && SLICES.singles.find((slice) => slice.start === end && isWork(slice) && tracksOf(device).includes(slice.row.track));
  return { ...markedRange(start, end), slice: (heldUp || findSubject(start, end, names, device))?.number, device };
}

function toRange(start, end, about = {}, device = address.number('device')) {
  return SLICES && Number.isFinite(start) && Number.isFinite(end) && (() => show(viewOfRange(start, end, about, device)));
}

// A job's page knows neither this page's origin nor its slices. It names a finding by its id, or a range in the trace's own times.
function resolveAddress() {
  const finding = DATA.findings?.find(({ id, evidence }) => id === address.get('finding') && Number.isFinite(evidence?.start_ns));
  const clock = address.get('clock')?.match(/^(-?\d+)_(-?\d+)$/)?.slice(1).map((time) => Number(BigInt(time) - BigInt(DATA.origin)));
  if (finding) address.change(null, viewOfRange(finding.evidence.start_ns, finding.evidence.end_ns, finding.evidence, deviceOf(finding)));
  if (clock) address.change(null, markedRange(...clock));
  address.change(null, { finding: null, clock: null });
}

const toSlice = (slice) => slice && (() => showSlice(slice));
const toStep = (step) => SLICES && step && (() => show(markedRange(step.start_ns, step.start_ns + step.duration_ns, 0.05)));
const toExample = (...keys) => toSlice(SLICES?.all[keys.map((key) => DATA.timeline.examples?.[key]).find(Boolean)]);
const toMoment = (time) => SLICES && Number.isFinite(time) && (() => show({ from: time - DATA.timeline.span / 200, to: time + DATA.timeline.span / 200, mark: `${time}_${time}` }));

// Selects one slice of a name, the longest unless another is given, and has the search find the others.
function toName(name, slice = SLICES?.longestByName.get(name)) {
  return slice && (() => showSlice(slice, { find: `"${SLICES.nameOf(slice)}"` }));
}

// A kernel's type is a part of its name.
function toKind(kind) {
  const slice = greatest(SLICES?.singles.filter((each) => isWork(each) && SLICES.nameOf(each).includes(kind)) ?? [], lengthOf);
  return slice && (() => showSlice(slice, { find: kind }));
}

function toLongest(test) {
  return toSlice(greatest(SLICES?.singles.filter(test) ?? [], lengthOf));
}

// The longest piece of device work that starts at a moment.
function toWork(start) {
  return Number.isFinite(start) && SLICES?.linked.some((work) => work.start === start) &&
    (() => showSlice(greatest(SLICES.linked.filter((work) => work.start === start), lengthOf)));
}

const findingWays = {
  links(finding) {
    const way = toRange(finding.evidence?.start_ns, finding.evidence?.end_ns, finding.evidence, deviceOf(finding));
    return way && link('Show on the timeline', way);
  },
  follow: (key, value) => typeof value === 'string' && key !== 'node' && (toName(value) || (key === 'kernel' && toKind(value))),
  // The title or the head of the page names the device.
  isSaid: (key, finding) => ['device', 'device_rank', 'capture'].includes(key) && DATA.device != null && (DATA.devices?.length === 1 || deviceOf(finding) != null),
};
