// SPDX-License-Identifier: Apache-2.0
// The tracks, their folding and the selected slice. The address has it as `slice`.

// Tracks are listed by the first of these roles that they hold.
const ROLE_ORDER = [5, 6, 8, 1, 3, 2, 4, 12, 13, 7, 9, 0, 10, 14, 15, 11];
const FOLDED_ROWS = 7;
const MOST_ARROWS = 40;

// Processes, each with its tracks, the device's work first.
function groupTracks(tracks) {
  const groups = new Map();
  const rank = (track) => ROLE_ORDER.findIndex((role) => track.roles.has(role));
  for (const track of tracks.filter(({ rows }) => rows.length)) {
    const title = dotted(track.process || `Process ${track.process_id}`, track.device < 0 ? track.label : `device ${track.device}`);
    const key = `${track.process_id} ${title}`;
    if (!groups.has(key)) groups.set(key, { title, tracks: [] });
    groups.get(key).tracks.push(track);
  }
  const compare = (a, b, ofA = a, ofB = b) => rank(ofA) - rank(ofB) || a.title.localeCompare(b.title, 'en', { numeric: true });
  for (const group of groups.values()) group.tracks.sort((a, b) => compare(a, b));
  return [...groups.values()].sort((a, b) => compare(a, b, a.tracks[0], b.tracks[0]));
}

// A folded track shows its operators and calls, but not the functions around them.
const foldedDepth = (track) => Math.min(track.slicesDeep || 3, FOLDED_ROWS, track.rows.length);

class Timeline extends Viewport {
  // `onselect` is called whenever the selection or the mark changes.
  constructor(onselect) {
    super('Timeline', DATA.timeline.span, 100);
    this.onselect = onselect;
    this.opened = new Set();
    this.toggles = element('div', { class: 'toggles' });
    this.content.append(this.toggles);
    this.related = [];
    this.setTracks(SLICES.tracks);
  }

  setTracks(tracks) {
    this.tracks = tracks;
    this.groups = groupTracks(tracks);
    this.workRows = tracks.flatMap(({ rows }) => rows.map(({ items }) => items.filter(isWork))).filter((items) => items.length);
    this.layOut();
  }

  // Once the first rows have scrolled away, a strip keeps the devices' work in sight.
  get hasStrip() { return this.box.scrollTop > SIZE.heading && this.workRows.length > 0; }

  // Gives each heading and each row its place from the top.
  layOut() {
    let y = RULER;
    this.lines = [];
    this.toggles.replaceChildren();
    for (const group of this.groups) {
      this.lines.push({ y, heading: group.title });
      y += SIZE.heading + SIZE.gap;
      for (const track of group.tracks) {
        const rows = track.rows.slice(0, this.opened.has(track) ? undefined : foldedDepth(track));
        rows.forEach((row, i) => this.lines.push({ y: y + i * SIZE.row, row, label: i === 0 && track.title }));
        const folds = track.rows.length > foldedDepth(track);
        if (folds) this.toggles.append(this.toggle(track, y + SIZE.row));
        y += Math.max(rows.length, folds ? 2 : 1) * SIZE.row + SIZE.gap;
      }
    }
    this.rowLines = this.lines.filter(({ row }) => row);
    this.heights = new Map(this.rowLines.map((line) => [line.row, line.y]));
    this.content.style.height = `${y}px`;
  }

  toggle(track, y) {
    const isOpen = this.opened.has(track);
    const onclick = () => {
      this.unfold([track], !isOpen);
      this.toggles.querySelector(`[data-track="${track.number}"]`).focus({ preventScroll: true });
    };
    return link(`${isOpen ? '−' : '+'}${counted(track.rows.length - foldedDepth(track), 'level')}`, onclick,
      { style: `top: ${y}px`, 'aria-expanded': isOpen, 'data-track': track.number });
  }

  unfold(tracks, opens) {
    for (const track of tracks) this.opened[opens ? 'add' : 'delete'](track);
    address.keep('timeline', { open: [...this.opened].map(({ number }) => number).join('_') });
    this.layOut();
    this.draw();
  }

  restore(steps) {
    // Of very many steps only some are listed, but each has its slice.
    const named = SLICES.singles.find((slice) => slice.role === ROLE.step && Number(SLICES.nameOf(slice).match(/\d+$/)) === address.number('step'));
    super.restore(named ? [...steps, { id: address.number('step'), start_ns: named.start, duration_ns: lengthOf(named) }] : steps);
    this.opened = new Set(address.get('open')?.split('_').map((number) => SLICES.tracks[Number(number)]).filter(Boolean));
    this.layOut();
    this.box.scrollTop = 0;
    this.hold(SLICES.all[address.number('slice')]);
  }

  // Selects a slice or none, and brings its row and those of its links into sight.
  hold(slice, scrolls = true) {
    const { launch, operator } = slice?.origin ?? {};
    this.selected = slice && this.tracks.includes(slice.row.track) ? slice : null;
    this.launched = this.selected ? SLICES.launchedIn(slice) : [];
    this.related = this.selected ? [launch, operator, ...(this.launched.length > MOST_ARROWS ? [] : this.launched)].filter(Boolean) : [];
    this.onselect();
    if (!this.selected || !scrolls) return;
    const hidden = [slice, ...this.related].filter(({ row }) => !this.heights.has(row));
    for (const { row } of hidden) this.opened.add(row.track);
    if (hidden.length) this.layOut();
    for (const { row } of [...this.related.slice(0, 2), slice].filter((each) => this.heights.has(each.row)))
      this.scrollTo(this.heights.get(row) - SIZE.row - 2 * SIZE.gap, this.heights.get(row) + 3 * SIZE.row);
  }

  select(slice, scrolls) {
    address.keep('timeline', { slice: slice?.number });
    this.hold(slice, scrolls);
    this.draw();
  }

  find(event) {
    const y = this.heightAt(event);
    const isCovered = this.hasStrip && y - this.box.scrollTop < RULER + SIZE.row + SIZE.gap;
    const line = this.rowLines.find((other) => !isCovered && y >= other.y && y < other.y + SIZE.row);
    const time = this.timeAt(event);
    return { row: line?.row, slice: line && time >= this.from ? SLICES.at(line.row, time, 2 / this.scale) : null };
  }

  tipAt(event) {
    const { row, slice } = this.find(event);
    return slice ? describeSlice(slice) : row && this.timeAt(event) < this.from && [row.track.title];
  }

  pick(event) {
    this.select(this.find(event).slice, false);
  }

  enter() {
    const slice = this.selected;
    if (slice) this.setView(slice.start - lengthOf(slice) / 10, slice.end + lengthOf(slice) / 10);
  }

  step(across, down) {
    const slice = across && this.selected ? this.beside(this.selected, across) : this.below(down || 1);
    if (!slice) return;
    if (slice.end < this.from || slice.start > this.to) this.pan(slice.start - (this.from + this.to) / 2);
    this.select(slice);
  }

  beside(slice, across) {
    const items = [...slice.row.items, ...slice.row.extras].sort(byStart);
    return items[items.indexOf(slice) + across];
  }

  // The slice nearest to the mark or the selection, in the next row that has any in sight.
  below(down) {
    const inSight = (start, end) => end >= this.from && start <= this.to;
    const held = this.selected && [this.selected.start, this.selected.end];
    const [start, end] = [this.mark, held].find((range) => range && inSight(...range)) ?? [this.from, this.to];
    const time = (Math.max(start, this.from) + Math.min(end, this.to)) / 2;
    const first = this.rowLines.findIndex(({ row }) => row === this.selected?.row);
    for (let at = first < 0 ? 0 : first + down; this.rowLines[at]; at += first < 0 ? 1 : down) {
      const { row } = this.rowLines[at];
      const next = firstFrom(row.items, time);
      const near = [SLICES.at(row, time), row.items[next], row.items[next - 1]].filter((item) => item && inSight(item.start, item.end));
      if (near.length) return greatest(near, (item) => Math.min(time - item.start, item.end - time, 0));
    }
    return null;
  }

  paint(frame) {
    const { top, height } = frame;
    const bright = new Set([this.selected, ...this.related]);
    const style = {
      ...frame,
      fills: ROLES.map((role) => colour(role.colour)),
      ink: { plain: colour('on-colour'), faint: colour('muted') },
      isSearching: Boolean(this.matches),
      isFaint: (item) => this.matches && !(item.count === 1 && this.matches[item.name]) && !bright.has(item),
    };
    for (const line of this.lines) if (line.y > top && line.y < top + height) drawLine(style, line, line.y - top);
    for (const toggle of this.toggles.children) toggle.classList.toggle('covered', toggle.offsetTop < top + RULER + (this.hasStrip ? SIZE.row : 0));

    const y = (slice) => this.heights.get(slice.row) - top;
    for (const slice of bright) if (slice && y(slice) > 0) drawOutline(frame, slice, y(slice), slice === this.selected ? 2 : 1);
    for (const work of [this.selected, ...this.related]) {
      const { launch, operator } = work?.origin ?? {};
      const chain = [operator?.row.track !== launch?.row.track && operator, launch, work].filter((slice) => slice && Number.isFinite(y(slice)));
      chain.slice(1).forEach((slice, i) => drawArrow(frame, chain[i], y(chain[i]), slice, y(slice)));
    }
    if (this.hasStrip) drawStrip(style, this.workRows);
  }
}
