// SPDX-License-Identifier: Apache-2.0
// A row for each rank on the job's clock. activity.c describes the data. The address has the chosen row as `rank`.

const LAYERS = [{ key: 'compute', label: 'Compute', colour: 'compute' }, { key: 'communication', label: 'Exposed communication and waiting', colour: 'communication' }];
const STEP_BAND = 18;
const ninths = (row, key, cell) => Number(row[key][cell] ?? 0) / 9;

// A rank on a clock of its own that never meets the others is moved to their start, or nothing could be seen.
function placeRows(data) {
  const rows = data.map((row) => ({ ...row, length: row.communication.length * row.cell_ns }));
  const base = rows.find(({ aligned }) => aligned) ?? rows[0];
  for (const row of rows) {
    row.isMoved = !row.aligned && (row.start_ns > base.start_ns + base.length || row.start_ns + row.length < base.start_ns);
    row.start = row.isMoved ? base.start_ns : row.start_ns;
  }
  const first = greatest(rows, ({ start }) => -start).start;
  for (const row of rows) row.start -= first;
  return { rows, origin: BigInt(DATA.timeline.origin_ns) + BigInt(first) };
}

class JobTimeline extends Viewport {
  constructor({ rows, origin }) {
    const last = greatest(rows, (row) => row.start + row.length);
    super('The ranks over time; the arrow keys choose a moment, and Enter opens it', last.start + last.length, 8 * rows[0].cell_ns);
    this.rows = rows;
    this.steps = rows.some((row) => row.isMoved) ? []
      : DATA.steps.filter((step) => step.start_ns != null).map((step) => ({ ...step, start_ns: Number(BigInt(step.start_ns) - origin) }));
    this.top = RULER + (this.steps.length ? STEP_BAND : 0) + 2;
    this.pitch = Math.round(clamp(460 / rows.length, 4, 40));
    this.status = element('p', { class: 'status', 'aria-live': 'polite' });
    this.content.style.height = `${this.top + rows.length * this.pitch + 4}px`;
  }

  get left() { return 76; }

  restore() {
    super.restore(this.steps);
    const row = this.rows.find(({ rank }) => rank === address.number('rank'));
    this.hold(row && { row, time: address.number('time') });
  }

  hold(place) {
    this.held = place;
    const top = this.top + this.rows.indexOf(place?.row) * this.pitch;
    if (place) this.scrollTo(top - STEP_BAND - 2, top + this.pitch + 4);
    this.status.replaceChildren(...(place
      ? [element('b', {}, this.describe(place).join(' · ')), ' ', reportLink('Open this in its report →', place.row.rank, this.viewOf(place)) ?? '']
      : ['Click a row, or use the arrow keys, to open that rank’s report at that moment.']));
  }

  select(place) {
    address.keep('timeline', { rank: place?.row.rank, time: place && Math.round(place.time) });
    this.hold(place);
    this.draw();
  }

  // The same stretch, or the part around the chosen moment, on the rank's own clock.
  viewOf({ row, time }) {
    const reach = time == null ? (this.to - this.from) / 2 : Math.max(row.cell_ns * 2, (this.to - this.from) / 40);
    const middle = (time ?? (this.from + this.to) / 2) - row.start + row.start_ns;
    const own = (moment) => BigInt(DATA.timeline.origin_ns) + BigInt(Math.round(moment)) - BigInt(RANKS.get(row.rank)?.clock_offset_ns ?? 0);
    return `timeline?clock=${own(middle - reach)}_${own(middle + reach)}`;
  }

  describe({ row, time }) {
    const cell = Math.floor((time - row.start) / row.cell_ns);
    const stage = RANKS.get(row.rank)?.stage;
    const title = `Rank ${row.rank}${stage == null ? '' : `, stage ${stage}`}${row.aligned ? '' : ' (not aligned)'}`;
    if (time == null) return [title];
    const step = this.steps.findLast(({ start_ns: start }) => start <= time);
    const shares = LAYERS.filter(({ key }) => row[key]).map(({ key }) => `${Math.round(100 * ninths(row, key, cell))}% ${key}`);
    return [title, dotted(`at ${formatTime(Math.round(time))}`, step && `step ${step.id}`), row.communication[cell] ? shares.join(', ') : 'not recorded'];
  }

  find(event) {
    const row = this.rows[Math.floor((this.heightAt(event) - this.top) / this.pitch)];
    return row && { row, time: this.timeAt(event) >= this.from ? this.timeAt(event) : null };
  }

  tipAt(event) { return this.find(event) && this.describe(this.find(event)); }
  pick(event) { this.select(this.find(event)); }
  enter() { if (this.held) toReport(this.held.row.rank, this.viewOf(this.held))?.(); }

  step(across, down) {
    const row = this.rows[clamp(this.held ? this.rows.indexOf(this.held.row) + down : 0, 0, this.rows.length - 1)];
    const before = clamp(this.held?.time ?? (this.from + this.to) / 2, this.from, this.to);
    const time = clamp(before + across * Math.max(row.cell_ns, (this.to - this.from) / 100), 0, this.span);
    if (time < this.from || time > this.to) this.pan(time - before);
    this.select({ row, time });
  }

  // Each cell is filled from below, as far as the rank computed and then communicated in it.
  paintRow({ pen, left, width, from, to, x, scale: perTime }, row, y, fills) {
    const height = this.pitch - (this.pitch > 12 ? 4 : 1);
    const stride = Math.ceil(1 / (row.cell_ns * perTime));
    const edge = (cell) => Math.round(clamp(x(row.start + cell * row.cell_ns), left, width));
    const [first, end] = [from, to].map((time) => clamp((time - row.start) / row.cell_ns, 0, row.communication.length));
    pen.fillStyle = row.compute ? fills.idle : fills.frame;
    pen.fillRect(edge(first), y, edge(end) - edge(first), height);
    for (let cell = Math.floor(first / stride) * stride; cell < end; cell += stride) {
      let bottom = y + height;
      for (const { key } of LAYERS) {
        let share = 0;
        for (let i = 0; i < stride; i++) share += ninths(row, key, cell + i) / stride;
        pen.fillStyle = fills[key];
        if (share > 0) pen.fillRect(edge(cell), (bottom -= share * height), edge(cell + stride) - edge(cell), share * height);
      }
    }
  }

  paintSteps({ pen, left, width, height, x }) {
    let free = left;
    pen.fillStyle = colour('card');
    pen.fillRect(0, RULER, width, STEP_BAND);
    pen.fillStyle = colour('muted');
    for (const step of this.steps) {
      const [start, end] = [x(step.start_ns), x(step.start_ns + step.duration_ns)];
      if (Math.max(start, left) < free || end < left || start > width) continue;
      if (start >= left) pen.fillRect(Math.round(start), RULER, 1, height);
      if (Math.min(end, width) - Math.max(start, left) < 56 && start < left) continue;
      pen.fillText(`Step ${step.id}`, Math.max(start, left) + 4, RULER + STEP_BAND / 2);
      free = Math.max(start, left) + pen.measureText(`Step ${step.id}`).width + 8;
    }
  }

  paint(frame) {
    const { pen, top, width, height, left, family, x } = frame;
    const fills = Object.fromEntries(['compute', 'communication', 'idle', 'frame', 'text'].map((name) => [name, colour(name)]));
    const y = (i) => this.top + i * this.pitch - top;
    pen.font = `11.5px ${family}`;
    this.rows.forEach((row, i) => {
      if (y(i) + this.pitch < 0 || y(i) > height) return;
      this.paintRow(frame, row, y(i), fills);
      pen.fillStyle = fills.text;
      if (i % Math.ceil(14 / this.pitch) === 0) drawText(pen, `Rank ${row.rank}${row.aligned ? '' : '*'}`, 8, y(i) + this.pitch / 2 - 1, left - 10, 0.7);
    });
    if (this.held) {
      const at = y(this.rows.indexOf(this.held.row));
      pen.strokeStyle = pen.fillStyle = fills.text;
      pen.strokeRect(left - 0.5, at - 0.5, width - left, this.pitch - (this.pitch > 12 ? 3 : 0));
      if (this.held.time != null && x(this.held.time) >= left) pen.fillRect(x(this.held.time) - 1, at - 3, 2, this.pitch + 3);
    }
    if (this.steps.length) this.paintSteps(frame);
  }
}

function tellClocks({ aligned_ranks: aligned, unaligned_ranks: others, reference_rank: reference, error_ns: error, worst_error_ns: worst } = {}, rows) {
  return sentences(
    aligned > 0 && `${others ? formatCount(aligned) : 'The'} clocks are aligned to rank ${reference}’s by the ends of the collectives; the remaining error is ${formatTime(error)} as a rule, and ${formatTime(worst)} at worst.`,
    others && `${aligned > 0 ? `Ranks ${others} (*)` : 'The ranks (*)'} could not be aligned and keep their own clocks, so their error is unknown.`,
    rows.some((row) => row.isMoved) && 'Those that ran at other times are moved to the same start.',
    rows.some((row) => !row.compute) && 'A rank that kept only summaries shows only its collectives.',
    DATA.rows_left_out > 0 && `The last ${counted(DATA.rows_left_out, 'rank')} are only in job_timeline.json.`);
}

// The example takes the rank of the first finding that blames one, with another to compare.
function perfettoCard(rows) {
  const blamed = DATA.findings.map(({ evidence }) => evidence?.rank).find((rank) => rows.some((row) => row.rank === rank));
  const ranks = [...new Set([blamed ?? rows[0].rank, ...rows.map(({ rank }) => rank)])].slice(0, 2).sort((a, b) => a - b);
  const flags = `--hooks +perfetto --set perfetto.ranks=${ranks}${DATA.steps.length > 2 ? ' --steps 2-3' : ''}`;
  return DATA.numbered && rows.some((row) => row.compute) && card('Every slice of these ranks, in Perfetto',
    element('p', { class: 'flags' }, 'Run profpipe again with ', element('code', {}, flags), ' and open cluster_analysis_output/trace.pftrace at ui.perfetto.dev.'),
    note(`Without perfetto.ranks it takes the first 16.${DATA.steps.length > 2 ? ' Steps count from 1 and narrow all results, so name another folder with -o to keep these.' : ''}`));
}

function timelineSection() {
  const timeline = new JobTimeline(placeRows(DATA.timeline.rows));
  const entries = [
    ...(timeline.rows.some((row) => row.compute) ? [...LAYERS, { label: 'Idle', colour: 'idle' }] : [{ ...LAYERS[1], label: 'Communication and waiting' }]),
    ...(timeline.rows.some((row) => !row.compute) ? [{ label: 'Computing or idle', colour: 'frame' }] : []),
  ];
  address.watch(() => timeline.restore());
  section('timeline', 'Timeline', tellClocks(DATA.clocks, timeline.rows), element('div', { class: 'card viewer' },
    element('div', { class: 'toolbar' }, timeline.zoomButtons(), timeline.range), timeline.box,
    legend(entries), timeline.status,
    element('p', { class: 'note keys' }, 'A straggler computes or idles while the others wait.')), perfettoCard(timeline.rows));
}
