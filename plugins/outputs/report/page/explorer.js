// SPDX-License-Identifier: Apache-2.0
// The section of the timeline: its tools, the search and the inspector. The address has the search as `find`.

class Explorer {
  constructor() {
    this.steps = [];
    this.timeline = new Timeline(() => this.describe());
    this.inspector = element('div', { class: 'inspector', 'aria-live': 'polite' });
    this.box = fill(searchBox('Find slices by name', (text) => this.type(text)), {
      onkeydown: (event) => event.key === 'Enter' && this.move(event.shiftKey ? -1 : 1),
    }, []);
    this.movers = [['‹', 'Previous match', -1], ['›', 'Next match', 1]].map(([sign, label, by]) =>
      button(sign, () => this.move(by), { title: label, 'aria-label': label, class: 'sign' }));
    this.count = element('span', { class: 'matches', 'aria-live': 'polite' });
    this.unfolder = button('All levels', () => {
      this.timeline.unfold(this.timeline.tracks, !this.isUnfolded());
      this.describe();
    });
  }

  isUnfolded() { return this.timeline.tracks.every((track) => track.rows.length <= foldedDepth(track) || this.timeline.opened.has(track)); }

  search(text) {
    const tracks = new Set(this.timeline.tracks);
    this.found = text.trim() ? SLICES.search(text) : null;
    if (this.found) this.found.slices = this.found.slices.filter(({ row }) => tracks.has(row.track));
    this.timeline.matches = this.found?.total > 0 ? this.found.names : null;
  }

  type(text) {
    address.keep('timeline', { find: text });
    this.search(text);
    this.describe();
    this.timeline.draw();
  }

  // Goes on from the selected match, or else from the left edge of the view.
  move(by) {
    const { timeline } = this;
    const slices = this.found?.slices ?? [];
    if (!slices.length) return;
    const held = slices.indexOf(timeline.selected);
    const ahead = Math.max(slices.findIndex(({ start }) => start >= timeline.from), 0);
    const slice = slices.at((held >= 0 ? held + by : ahead + Math.min(by, 0)) % slices.length);
    const span = clamp(timeline.to - timeline.from, lengthOf(slice) * 1.2, lengthOf(slice) * 40);
    const middle = (slice.start + slice.end) / 2;
    if (span !== timeline.to - timeline.from || slice.start < timeline.from || slice.end > timeline.to) timeline.setView(middle - span / 2, middle + span / 2);
    timeline.select(slice);
    this.inspector.closest('.viewer').scrollIntoView({ block: 'nearest' });
  }

  tellMatches() {
    if (!this.found) return '';
    const { total, slices } = this.found;
    const unsearched = DATA.timeline.names_left_out > 0 && `${formatCount(DATA.timeline.names_left_out)} rare names are not in this page`;
    const held = slices.indexOf(this.timeline.selected) + 1;
    const all = total === 1 ? '1 slice matches' : `${formatCount(total)} slices match`;
    if (total === 0) return dotted('No slice matches', unsearched);
    if (slices.length === total) return dotted(all, held && `${formatCount(held)} of ${formatCount(total)}`);
    const others = this.timeline.tracks.length < SLICES.tracks.length ? ' for this device' : '';
    return dotted(all, `${held ? `${formatCount(held)} of the ` : ''}${formatCount(slices.length)} drawn singly${others}`);
  }

  describe() {
    this.inspector.replaceChildren(...[inspect(this.timeline, this.steps)].flat());
    this.inspector.scrollTop = 0;
    this.count.textContent = this.tellMatches();
    for (const mover of this.movers) mover.disabled = !this.found?.slices.length;
    this.unfolder.setAttribute('aria-pressed', this.isUnfolded());
  }

  restore() {
    this.box.value = address.get('find') ?? '';
    this.search(this.box.value);
    this.timeline.restore(this.steps);
  }

  addSection(tracks, steps) {
    const { timeline } = this;
    const { slices, slices_left_out: leftOut, tracks_left_out: quiet, host_grain: onHost, device_grain: onDevice } = DATA.timeline;
    const grains = [onDevice > 0 && `${formatTime(onDevice)} on a device`, onHost > 0 && `${formatTime(onHost)} on the host`].filter(Boolean);
    this.steps = steps;
    timeline.setTracks(tracks);
    this.unfolder.hidden = tracks.every((track) => track.rows.length <= foldedDepth(track));
    const lead = sentences(
      `${counted(slices, 'slice')}${tracks.length < SLICES.tracks.length ? ' in all; only this device’s are shown' : ''}.`,
      grains.length > 0 && `Those under ${grains.join(' or ')} may be merged, less so around findings and long gaps.`,
      leftOut > 0 && `${formatCount(leftOut)} are left out${quiet ? `, as are the ${counted(quiet, 'quietest track')}` : ' for lying too deep or too far off in time'}.`,
      (grains.length > 0 || leftOut > 0) && 'trace_view.json has them all.');
    const roles = ROLE_ORDER.filter((role) => tracks.some((track) => track.roles.has(role)));
    section('timeline', 'Timeline', lead, element('div', { class: 'card viewer' },
      element('div', { class: 'toolbar' }, timeline.zoomButtons(), this.unfolder, element('span', { class: 'finder' }, this.box, this.movers), this.count, timeline.range),
      timeline.box, fill(legend(roles.map((role) => ROLES[role])), { class: 'legend keys' }, []), this.inspector));
  }
}
