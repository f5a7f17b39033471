// SPDX-License-Identifier: Apache-2.0
// The slices of the timeline and their links. The files of overview/ describe the data. Times count from DATA.origin.

// In the order of ProfpipeRole.
const ROLES = [
  ['other', 'Other'], ['step', 'Step'], ['operator', 'Operator'], ['data', 'Data loading'], ['runtime', 'Runtime call'],
  ['compute', 'Compute'], ['communication', 'Communication'], ['wait', 'Wait'], ['copy', 'Copy'], ['annotation', 'Annotation'],
  ['other', 'Counter'], ['derived', 'Derived'], ['frame', 'Function'], ['transfer', 'Transfer'], ['other', 'Other'], ['other', 'Other'],
].map(([name, label]) => ({ colour: name, label }));
const ROLE = Object.fromEntries(ROLES.map(({ colour: name }, role) => [name, role]));
const isWork = (slice) => slice.row.track.device >= 0 && [ROLE.compute, ROLE.communication, ROLE.copy].includes(slice.role);
const lengthOf = (slice) => slice.end - slice.start;
const byStart = (a, b) => a.start - b.start;

// Calls `make` with each `size` numbers of a flat list.
const records = (numbers, size, make) => Array.from({ length: numbers.length / size }, (_, i) => make(...numbers.slice(i * size, (i + 1) * size)));

// The place of a row's first item that ends at `time` or later.
function firstFrom(items, time) {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (items[middle].end < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

// A row has `items`, which may be merged, and `extras`, which are single slices within the merged ones.
class Slices {
  constructor(data) {
    this.data = data;
    this.all = [null];
    this.tracks = data.tracks.map((track, number) => this.decodeTrack(track, number));
    this.decodeExtras(data.extras);
    this.singles = this.all.filter((slice) => slice?.count === 1).sort(byStart);
    this.linked = records(data.links, 7, (work, launch, operator, ...texts) => {
      const [module, shapes, types, source] = texts.map((text) => data.texts[text]);
      this.all[work].origin = { launch: this.all[launch], operator: this.all[operator], module, shapes, types, source };
      return this.all[work];
    }).sort(byStart);
    this.longestByName = new Map();
    for (const slice of this.singles) {
      const known = this.longestByName.get(this.nameOf(slice));
      if (!known || lengthOf(slice) > lengthOf(known)) this.longestByName.set(this.nameOf(slice), slice);
    }
    // The summary names a call without its layer, as in AscendCL@aclrtCreateEvent.
    for (const [name, slice] of [...this.longestByName]) {
      const call = name.slice(name.indexOf('@') + 1);
      if (!this.longestByName.has(call)) this.longestByName.set(call, slice);
    }
  }

  add(row, start, length, code, count = 1, filled = 1) {
    const slice = { number: this.all.length, row, start, end: start + length, name: code >> 4, role: code & 15, count, filled };
    this.all.push(slice);
    row.track.roles.add(slice.role);
    return slice;
  }

  decodeTrack({ rows, frames, ...facts }, number) {
    const track = { ...facts, number, title: (facts.name.trim() || String(facts.id)).replace(/^\d+$/, `${facts.device < 0 ? 'Thread' : 'Stream'} $&`), roles: new Set(), slicesDeep: rows.length };
    track.rows = [...rows, ...frames].map((numbers, depth) => {
      const row = { track, depth, items: [], extras: [] };
      for (let at = 0, start = 0; at < numbers.length; ) {
        start += numbers[at++];
        const [length, code] = [numbers[at++], numbers[at++]];
        row.items.push(code < 0 ? this.add(row, start, length, -1 - code, numbers[at++], numbers[at++] / 100) : this.add(row, start, length, code));
      }
      return row;
    });
    return track;
  }

  decodeExtras(numbers) {
    let start = 0;
    const extras = records(numbers, 5, (track, depth, since, length, code) => this.add(this.tracks[track].rows[depth], (start += since), length, code));
    for (const extra of extras.sort((a, b) => byStart(a, b) || a.end - b.end)) extra.row.extras.push(extra);
  }

  nameOf(slice) { return this.data.names[slice.name]; }

  // The single slice at a moment if there is one, or else the merged item.
  at(row, time, reach = 0) {
    const near = (items, by) => [items[firstFrom(items, time - by)]].find((item) => item?.start <= time + by);
    return near(row.extras, 0) ?? near(row.extras, reach) ?? near(row.items, 0) ?? near(row.items, reach);
  }

  // The slices of its thread that hold a slice, from the outermost.
  around(slice) {
    const above = slice.row.track.rows.slice(0, Math.min(slice.row.depth, slice.row.track.slicesDeep));
    return above.map((row) => this.at(row, (slice.start + slice.end) / 2)).filter((outer) => outer?.count === 1 && outer.start <= slice.start && outer.end >= slice.end);
  }

  // The device work that was launched within a slice of the host. Each layer of a thread may have a track of its own.
  launchedIn(slice) {
    const { track } = slice.row;
    const onThread = (other) => other === track || (other.id === track.id && other.rank === track.rank);
    const holds = (cause) => cause && onThread(cause.row.track) && cause.start >= slice.start && cause.end <= slice.end;
    return track.device >= 0 || slice.count > 1 ? [] : this.linked.filter(({ origin }) => holds(origin.launch) || holds(origin.operator));
  }

  // The matching slices that the page has singly, and how many the capture has.
  search(text) {
    const matches = matcher(text);
    const names = this.data.names.map((name, number) => number > 0 && matches(name));
    return { names, slices: this.singles.filter((slice) => names[slice.name]), total: sum(this.data.name_counts.filter((_, number) => names[number]), (count) => count) };
  }
}

const SLICES = DATA.timeline && new Slices(DATA.timeline);
