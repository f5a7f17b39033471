// SPDX-License-Identifier: Apache-2.0
// Rows against time, on a canvas that pans and zooms. The address has `from`, `to` and `mark`.
//
// A subclass sets its height and gives paint(frame), tipAt(event), pick(event), step(across, down) and enter().

const RULER = 26;

// Cuts a text to fit, keeping the share `tail` of what is left at its end.
function drawText(pen, text, x, y, room, tail = 0) {
  let length = Math.min(text.length, Math.floor(room / 3));
  const shown = () => {
    const last = Math.floor(length * tail);
    return length < text.length ? `${text.slice(0, length - last)}…${text.slice(text.length - last)}` : text;
  };
  for (let size; length > 0 && (size = pen.measureText(shown()).width) > room; ) length = Math.min(length - 1, Math.floor((length * room) / size));
  if (length > 0) pen.fillText(shown(), x, y);
}

// The changes of the address that mark a range and show it, with `margin` times its length to either side.
function markedRange(start, end, margin = 0.5) {
  const extra = Math.round((end - start) * margin);
  return { from: start - extra, to: end + extra, mark: `${start}_${end}` };
}

class Viewport {
  constructor(label, span, leastSpan) {
    this.leastSpan = leastSpan;
    this.span = Math.max(span, leastSpan);
    this.from = 0;
    this.to = this.span;
    this.canvas = element('canvas');
    this.content = element('div', {}, this.canvas);
    this.box = element('div', { class: 'tracks', tabindex: 0, role: 'group', 'aria-label': label }, this.content);
    this.range = element('span', { class: 'note keys' });
    this.listen();
    keepDrawn(this.box, () => this.draw());
  }

  get left() { return clamp(this.box.clientWidth * 0.24, 92, 170); }
  get scale() { return (this.box.clientWidth - this.left) / (this.to - this.from); }
  x(time) { return this.left + (time - this.from) * this.scale; }
  timeAt(event) { return this.from + (event.clientX - this.canvas.getBoundingClientRect().left - this.left) / this.scale; }

  // From the top of the rows; NaN on the ruler.
  heightAt(event) {
    const top = event.clientY - this.canvas.getBoundingClientRect().top;
    return top > RULER ? top + this.box.scrollTop : NaN;
  }

  scrollTo(top, bottom) { this.box.scrollTop = clamp(this.box.scrollTop, bottom - this.box.clientHeight, top - RULER); }

  fit(from, to) {
    const span = clamp(to - from, this.leastSpan, this.span);
    this.from = clamp((from + to - span) / 2, 0, this.span - span);
    this.to = this.from + span;
  }

  setView(from, to) {
    this.fit(from, to);
    const isWhole = this.to - this.from >= this.span;
    address.keep('timeline', { from: isWhole ? null : Math.round(this.from), to: isWhole ? null : Math.round(this.to), step: null });
    this.draw();
  }

  // Takes the view from the address. `step` stands for the range of one of `steps`.
  restore(steps) {
    const step = steps.find(({ id }) => id === address.number('step'));
    if (step) address.change(null, { step: null, ...markedRange(step.start_ns, step.start_ns + step.duration_ns, 0.05) });
    const mark = address.get('mark')?.split('_').map(Number);
    this.mark = mark?.length === 2 && mark.every(Number.isFinite) ? mark : null;
    this.fit(address.number('from') ?? 0, address.number('to') ?? this.span);
  }

  zoom(factor, around = (this.from + this.to) / 2) {
    const bounded = Math.max(factor, this.leastSpan / (this.to - this.from));
    this.setView(around - (around - this.from) * bounded, around + (this.to - around) * bounded);
  }

  pan(time) { this.setView(this.from + time, this.to + time); }

  zoomButtons() {
    const named = (label) => ({ title: label, 'aria-label': label, class: 'sign' });
    return [button('+', () => this.zoom(0.5), named('Zoom in')), button('−', () => this.zoom(2), named('Zoom out')), button('Fit', () => this.setView(0, this.span))];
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
      [['Enter'], () => this.enter()],
      [Object.keys(moves), () => this.step(...moves[event.key])],
    ];
    const [, action] = actions.find(([keys]) => keys.includes(event.key.length > 1 ? event.key : event.key.toLowerCase())) ?? [];
    if (!action || event.target !== this.box || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
    this.box.closest('.viewer').scrollIntoView({ block: 'nearest' });
  }

  // The plain wheel is left to scroll the rows and the page.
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
      const lines = !drag && this.tipAt(event);
      if (lines) showTip(event, ...lines);
      else hideTip();
      if (!drag) return;
      this.pan((drag.last - event.clientX) / this.scale);
      drag.last = event.clientX;
    };
    fill(this.canvas, {
      onpointerdown, onpointermove,
      onpointerup: (event) => Math.abs(event.clientX - drag?.first) < 4 && this.pick(event),
      onlostpointercapture: () => (drag = null),
      onpointerleave: leaveTip,
      ondblclick: () => this.enter(),
    }, []);
    fill(this.box, { onscroll: () => this.draw(), onkeydown: (event) => this.onKey(event), onwheel: (event) => this.onWheel(event) }, []);
  }

  draw() {
    const { clientWidth: width, clientHeight: height, scrollTop: top } = this.box;
    if (width <= this.left) return;
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    this.canvas.style.height = `${height}px`;
    const pen = this.canvas.getContext('2d');
    const [left, from, to, scale] = [this.left, this.from, this.to, this.scale];
    const frame = {
      pen, width, height, top, left, from, to, scale,
      x: (time) => left + (time - from) * scale,
      family: getComputedStyle(this.box).fontFamily,
      ticks: ticks(from, to, (width - left) / 120),
    };
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textBaseline = 'middle';
    pen.fillStyle = colour('line');
    for (const time of frame.ticks.values) pen.fillRect(Math.round(frame.x(time)), 0, 1, height);
    this.paint(frame);
    this.drawRuler(frame);
    if (this.mark && this.mark[1] >= from && this.mark[0] <= to) this.drawMark(frame);
    this.range.textContent = `${formatTime(Math.round(to - from))} of ${formatTime(this.span)}`;
  }

  drawRuler({ pen, width, x, family, ticks: { step, values } }) {
    const [unit, name] = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs'], [1, 'ns']].find(([size]) => size <= this.to);
    const decimals = Math.max(Math.ceil(Math.log10(unit / step) - 1e-9), 0);
    pen.fillStyle = colour('card');
    pen.fillRect(0, 0, width, RULER);
    pen.fillStyle = colour('muted');
    pen.font = `11px ${family}`;
    for (const time of values) {
      const text = `${(time / unit).toFixed(decimals)} ${name}`;
      pen.fillRect(Math.round(x(time)), 4, 1, RULER - 4);
      if (x(time) + 6 + pen.measureText(text).width < width) pen.fillText(text, x(time) + 5, 10);
    }
  }

  drawMark({ pen, width, height, left, x }) {
    const [start, end] = this.mark.map((time) => clamp(x(time), left - 1, width + 1));
    pen.fillStyle = colour('bad');
    pen.fillRect(start, RULER - 4, Math.max(end - start, 1), 4);
    for (const edge of [start, end]) if (edge >= left) pen.fillRect(Math.round(edge), RULER, 1, height);
    pen.globalAlpha = 0.06;
    pen.fillRect(start, RULER, end - start, height);
    pen.globalAlpha = 1;
  }
}
