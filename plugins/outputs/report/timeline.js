// SPDX-License-Identifier: Apache-2.0
// The overview of the timeline. overview.c describes its data. Times count from DATA.origin.

// In the order of ProfpipeRole.
const ROLES = [
  ['other', 'Other'], ['step', 'Step'], ['operator', 'Operator'], ['data', 'Data loading'], ['runtime', 'Runtime call'],
  ['compute', 'Compute'], ['communication', 'Communication'], ['wait', 'Wait'], ['copy', 'Copy'], ['annotation', 'Annotation'],
  ['other', 'Counter'], ['derived', 'Derived'], ['frame', 'Function'], ['transfer', 'Transfer'], ['other', 'Other'], ['other', 'Other'],
].map(([name, label]) => ({ colour: name, label }));
// Tracks are listed by the first of these roles that they hold.
const ROLE_ORDER = [5, 6, 8, 1, 3, 2, 12, 4, 13, 7, 9, 0, 10, 14, 15, 11];
const SIZE = { ruler: 26, heading: 22, row: 16, gap: 4, foldedRows: 4, leastSpan: 100 };

function decodeRow(numbers) {
  const items = [];
  for (let at = 0, start = 0; at < numbers.length; ) {
    start += numbers[at++];
    const end = start + numbers[at++];
    const merged = numbers[at] < 0;
    const code = merged ? -1 - numbers[at++] : numbers[at++];
    items.push({ start, end, name: code >> 4, role: code & 15, count: merged ? numbers[at++] : 1, filled: merged ? numbers[at++] / 100 : 1 });
  }
  return items;
}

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

// Processes, each with its tracks, the device's work first.
function groupTracks(tracks) {
  const groups = new Map();
  for (const track of tracks.filter(({ rows }) => rows.length)) {
    const rows = track.rows.map(decodeRow);
    const roles = new Set();
    for (const items of rows) for (const item of items) roles.add(item.role);
    const place = track.device < 0 ? track.label : `device ${track.device}`;
    const title = [track.process || `Process ${track.process_id}`, place].filter(Boolean).join(' · ');
    const key = `${track.process_id} ${title}`;
    if (!groups.has(key)) groups.set(key, { title, tracks: [] });
    groups.get(key).tracks.push({ title: track.name.trim() || track.id, rows, roles, rank: ROLE_ORDER.findIndex((role) => roles.has(role)) });
  }
  for (const group of groups.values()) group.tracks.sort((a, b) => a.rank - b.rank || a.title.localeCompare(b.title, 'en', { numeric: true }));
  return [...groups.values()].sort((a, b) => a.tracks[0].rank - b.tracks[0].rank);
}

class Timeline {
  constructor(data) {
    this.names = data.names;
    this.span = Math.max(data.span, SIZE.leastSpan);
    this.groups = groupTracks(data.tracks);
    this.from = 0;
    this.to = this.span;
    this.canvas = element('canvas');
    this.content = element('div', {}, this.canvas);
    this.box = element('div', { class: 'tracks', tabindex: 0, role: 'group', 'aria-label': 'Timeline' }, this.content);
    this.range = element('span', { class: 'note' });
    this.status = element('p', { class: 'note status', 'aria-live': 'polite' });
    this.unfolded = false;
    this.layOut();
    this.listen();
    keepDrawn(this.box, () => this.draw());
  }

  // Gives each heading and each row of items its place from the top.
  layOut() {
    let y = SIZE.ruler;
    this.lines = [];
    for (const group of this.groups) {
      this.lines.push({ y, heading: group.title });
      y += SIZE.heading + SIZE.gap;
      for (const track of group.tracks) {
        const rows = this.unfolded ? track.rows : track.rows.slice(0, SIZE.foldedRows);
        const folded = track.rows.length - rows.length;
        rows.forEach((items, i) =>
          this.lines.push({ y: y + i * SIZE.row, track, items, label: i === 0 ? track.title : folded && i === rows.length - 1 ? `+${counted(folded, 'level')}` : '', faint: i > 0 }));
        y += rows.length * SIZE.row + SIZE.gap;
      }
    }
    this.content.style.height = `${y}px`;
  }

  get left() { return clamp(this.box.clientWidth * 0.24, 84, 170); }
  get scale() { return (this.box.clientWidth - this.left) / (this.to - this.from); }
  x(time) { return this.left + (time - this.from) * this.scale; }
  timeAt(event) { return this.from + (event.clientX - this.canvas.getBoundingClientRect().left - this.left) / this.scale; }

  setView(from, to) {
    const span = clamp(to - from, SIZE.leastSpan, this.span);
    this.from = clamp((from + to - span) / 2, 0, this.span - span);
    this.to = this.from + span;
    this.draw();
  }

  zoom(factor, around = (this.from + this.to) / 2) {
    const bounded = Math.max(factor, SIZE.leastSpan / (this.to - this.from));
    this.setView(around - (around - this.from) * bounded, around + (this.to - around) * bounded);
  }

  pan(time) { this.setView(this.from + time, this.to + time); }

  // Marks a range and brings it into sight, with `margin` times its length to either side.
  show(start, end, margin = 0.5) {
    this.mark = [start, end];
    this.box.scrollTop = 0;
    this.setView(start - (end - start) * margin, end + (end - start) * margin);
    this.status.textContent = `Marked: ${formatTime(end - start)} from ${exactTime(start)}`;
    hideTip();
    this.box.closest('section').scrollIntoView();
    this.box.focus({ preventScroll: true });
  }

  search(text) {
    this.matches = text ? this.names.map((name) => name.toLowerCase().includes(text)) : null;
    this.draw();
  }

  find(event) {
    const top = event.clientY - this.canvas.getBoundingClientRect().top;
    const y = top + this.box.scrollTop;
    const line = top > SIZE.ruler && this.lines.find((other) => other.items && y >= other.y && y < other.y + SIZE.row);
    if (!line) return {};
    const time = this.timeAt(event);
    if (time < this.from) return { line };
    const reach = 2 / this.scale;
    const item = [time, time - reach].map((from) => line.items[firstFrom(line.items, from)]).find((near) => near?.start <= time + reach);
    return { line, item };
  }

  describe(item) {
    const duration = formatTime(item.end - item.start);
    const lines = item.count === 1
      ? [this.names[item.name], `${ROLES[item.role].label}, ${duration}`]
      : [`${formatCount(item.count)} short slices in ${duration}`, `${Math.round(item.filled * 100)}% busy; the longest is ${this.names[item.name]}`];
    return [...lines, `Starts at ${exactTime(item.start)}`];
  }

  select(line, item) {
    this.selected = item && { line, item };
    this.status.textContent = item ? this.describe(item).join('  ·  ') : '';
    this.draw();
  }

  // Moves the selection along its row or to another row, for those who use no pointer.
  step(across, down) {
    const rows = this.lines.filter((line) => line.items);
    const { line: last, item: before } = this.selected ?? {};
    const line = rows[clamp(rows.findIndex((row) => row.items === last?.items) + down, 0, rows.length - 1)];
    const at = line.items === last?.items ? line.items.indexOf(before) + across : firstFrom(line.items, Math.max(before?.start ?? 0, this.from));
    const item = line.items[clamp(at, 0, line.items.length - 1)];
    this.box.scrollTop = clamp(this.box.scrollTop, line.y + 2 * SIZE.row - this.box.clientHeight, line.y - 2 * SIZE.ruler);
    if (item.end < this.from || item.start > this.to) this.pan(item.start - (this.from + this.to) / 2);
    this.select(line, item);
  }

  zoomTo(item) {
    if (item) this.setView(item.start - (item.end - item.start) * 0.1, item.end + (item.end - item.start) * 0.1);
  }

  onKey(event) {
    const stride = (this.to - this.from) / 5;
    const moves = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    const actions = [
      [['w', '+', '='], () => this.zoom(0.5)],
      [['s', '-'], () => this.zoom(2)],
      [['a'], () => this.pan(-stride)],
      [['d'], () => this.pan(stride)],
      [['0', 'Home'], () => this.setView(0, this.span)],
      [['Enter'], () => this.zoomTo(this.selected?.item)],
      [Object.keys(moves), () => this.step(...moves[event.key])],
    ];
    const [, action] = actions.find(([keys]) => keys.includes(event.key.length > 1 ? event.key : event.key.toLowerCase())) ?? [];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  // The plain wheel is left to scroll the tracks and the page.
  onWheel(event) {
    if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(clamp(event.deltaY, -50, 50) / 120), this.timeAt(event));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / this.scale);
    else return;
    event.preventDefault();
  }

  listen() {
    let drag = null;
    const onpointerdown = (event) => {
      drag = { first: event.clientX, last: event.clientX };
      this.canvas.setPointerCapture(event.pointerId);
    };
    const onpointermove = (event) => {
      const { line, item } = drag ? {} : this.find(event);
      if (item) showTip(event, ...this.describe(item));
      else if (line && this.timeAt(event) < this.from) showTip(event, line.track.title);
      else hideTip();
      if (!drag) return;
      this.pan((drag.last - event.clientX) / this.scale);
      drag.last = event.clientX;
    };
    const onpointerup = (event) => {
      const { line, item } = this.find(event);
      if (Math.abs(event.clientX - drag?.first) < 4) this.select(line, item);
    };
    fill(this.canvas, {
      onpointerdown, onpointermove, onpointerup,
      onlostpointercapture: () => (drag = null),
      onpointerleave: hideTip,
      ondblclick: (event) => this.zoomTo(this.find(event).item),
    }, []);
    fill(this.box, { onscroll: () => this.draw(), onkeydown: (event) => this.onKey(event), onwheel: (event) => this.onWheel(event) }, []);
  }

  draw() {
    const { clientWidth: width, clientHeight: height, scrollTop: top } = this.box;
    if (width <= this.left) return;
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    this.canvas.style.height = `${height}px`;
    const pen = this.canvas.getContext('2d');
    const frame = {
      pen, width, height, left: this.left, scale: this.scale,
      family: getComputedStyle(this.box).fontFamily,
      fills: ROLES.map((role) => colour(role.colour)),
      ink: colour('on-colour'),
      ticks: ticks(this.from, this.to, (width - this.left) / 120),
    };
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textBaseline = 'middle';
    pen.fillStyle = colour('line');
    for (const time of frame.ticks.values) pen.fillRect(Math.round(this.x(time)), 0, 1, height);
    for (const line of this.lines) if (line.y > top && line.y < top + height) this.drawLine(frame, line, line.y - top);
    this.drawRuler(frame);
    this.range.textContent = `${formatTime(Math.round(this.to - this.from))} of ${formatTime(this.span)}`;
  }

  drawLine(frame, line, y) {
    const { pen, width, left, family } = frame;
    pen.font = `${line.heading ? '600 12px' : '11.5px'} ${family}`;
    if (line.heading) {
      pen.fillStyle = colour('sunken');
      pen.fillRect(0, y, width, SIZE.heading);
    }
    pen.fillStyle = colour(line.faint ? 'muted' : 'text');
    if (line.heading) return drawText(pen, line.heading, 8, y + SIZE.heading / 2, width - 16);
    drawText(pen, line.label, 14, y + SIZE.row / 2, left - 20);
    pen.font = `11px ${family}`;
    this.drawItems(frame, line.items, y);
    if (this.selected?.line.items !== line.items || this.selected.item.end < this.from) return;
    const start = Math.max(this.x(this.selected.item.start), left);
    pen.strokeStyle = colour('text');
    pen.lineWidth = 2;
    pen.strokeRect(start, y, clamp(this.x(this.selected.item.end) - start, 1, width), SIZE.row - 1);
  }

  // Items thinner than a pixel share one, whose strength tells how busy it is.
  drawItems({ pen, width, left, scale, fills, ink }, items, y) {
    let pixel = null;
    const paint = (item, x, size, filled) => {
      pen.globalAlpha = this.matches ? (this.matches[item.name] ? 1 : 0.12) : 0.3 + 0.7 * Math.min(filled, 1);
      pen.fillStyle = fills[item.role];
      pen.fillRect(x, y, size, SIZE.row - 1);
    };
    const flush = () => pixel && paint(pixel.item, pixel.x, 1, pixel.filled);
    for (let i = firstFrom(items, this.from); i < items.length && items[i].start <= this.to; i++) {
      const item = items[i];
      const x = Math.max(left + (item.start - this.from) * scale, left);
      const size = Math.min(left + (item.end - this.from) * scale, width) - x;
      if (size >= 1) {
        paint(item, x, size > 5 && item.count === 1 ? size - 1 : size, item.filled);
        pen.fillStyle = ink;
        if (size > 30 && item.count === 1) drawText(pen, this.names[item.name], x + 3, y + SIZE.row / 2, size - 7);
        continue;
      }
      if (pixel?.x !== Math.floor(x)) {
        flush();
        pixel = { x: Math.floor(x), item, filled: 0, most: 0 };
      }
      const weight = size + (this.matches?.[item.name] ? 1 : 0);
      pixel.filled += size * item.filled;
      if (weight > pixel.most) Object.assign(pixel, { item, most: weight });
    }
    flush();
    pen.globalAlpha = 1;
  }

  drawRuler({ pen, width, height, left, family, ticks: { step, values } }) {
    pen.fillStyle = colour('card');
    pen.fillRect(0, 0, width, SIZE.ruler);
    if (this.mark && this.mark[1] >= this.from) {
      const [start, end] = this.mark.map((time) => clamp(this.x(time), left - 1, width + 1));
      pen.fillStyle = colour('bad');
      pen.fillRect(start, SIZE.ruler - 3, Math.max(end - start, 1), 3);
      for (const x of [start, end]) if (x >= left) pen.fillRect(Math.round(x), SIZE.ruler, 1, height);
    }
    const [unit, name] = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs'], [1, 'ns']].find(([size]) => size <= this.to);
    const decimals = Math.max(Math.ceil(Math.log10(unit / step) - 1e-9), 0);
    pen.fillStyle = colour('muted');
    pen.font = `11px ${family}`;
    for (const time of values) {
      const text = `${(time / unit).toFixed(decimals)} ${name}`;
      pen.fillRect(Math.round(this.x(time)), 8, 1, SIZE.ruler - 8);
      if (this.x(time) + 6 + pen.measureText(text).width < width) pen.fillText(text, this.x(time) + 5, SIZE.ruler / 2);
    }
  }
}

function drawText(pen, text, x, y, room) {
  let length = Math.min(text.length, Math.floor(room / 3));
  const shown = () => (length < text.length ? `${text.slice(0, length)}…` : text);
  for (let size; length > 0 && (size = pen.measureText(shown()).width) > room; ) length = Math.min(length - 1, Math.floor((length * room) / size));
  if (length > 0) pen.fillText(shown(), x, y);
}

// The time in the trace files, which a Number cannot hold.
const exactTime = (offset) => `${BigInt(DATA.origin) + BigInt(offset)} ns`;

function timelineSection(timeline, data) {
  const tracks = timeline.groups.flatMap((group) => group.tracks);
  const unfold = button('All levels', () => {
    timeline.unfolded = !timeline.unfolded;
    unfold.setAttribute('aria-pressed', timeline.unfolded);
    timeline.layOut();
    timeline.draw();
  }, { 'aria-pressed': false });
  const lead = [
    `${counted(data.slices, 'slice')}.`,
    data.grain > 0 && `Those under ${formatTime(data.grain)} may be merged, and are paler where they leave gaps.`,
    data.slices_left_out > 0 && `${formatCount(data.slices_left_out)} are left out${data.tracks_left_out ? `, as are the ${counted(data.tracks_left_out, 'quietest track')}` : ' for lying too deep or too far off in time'}.`,
    (data.grain > 0 || data.slices_left_out > 0) && 'trace_view.json has them all.',
  ];
  section('timeline', 'Timeline', lead.filter(Boolean).join(' '), card(null,
    element('div', { class: 'toolbar' },
      button('Zoom in', () => timeline.zoom(0.5)), button('Zoom out', () => timeline.zoom(2)),
      button('Fit', () => timeline.setView(0, timeline.span)),
      tracks.some((track) => track.rows.length > SIZE.foldedRows) && unfold,
      searchBox('Highlight by name', (text) => timeline.search(text)), timeline.range),
    timeline.box,
    legend(ROLE_ORDER.filter((role) => tracks.some((track) => track.roles.has(role))).map((role) => ROLES[role])),
    note('Drag or A, D to pan. Ctrl + wheel or W, S to zoom. Click or arrow keys to select; double-click or Enter to zoom to it.'),
    timeline.status));
}
