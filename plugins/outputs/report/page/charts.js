// SPDX-License-Identifier: Apache-2.0
// What charts share, the step chart and the memory curve.

const BUCKETS = [
  { key: 'compute_ns', label: 'Compute', colour: 'compute' },
  { key: 'exposed_communication_ns', label: 'Exposed communication', colour: 'communication' },
  { key: 'exposed_copy_ns', label: 'Exposed copy', colour: 'copy' },
  { key: 'idle_ns', label: 'Idle', colour: 'idle' },
];
const PLOT = { left: 62, right: 8, top: 18, bottom: 24, height: 230 };

// A chart of `count` points that the pointer and the arrow keys both walk through. draw(width) gives
// {shapes, x(i), y(i)?, nearest(x, y), cursor(i)}; describe(i) gives the lines of the tip, and lead(i) an action.
function plot({ label, height = PLOT.height, count, draw, describe, lead }) {
  let layout;
  let current = -1;
  const cursor = shape('g');
  const node = element('div', { class: `plot${SLICES ? ' clickable' : ''}`, tabindex: 0, role: 'group', 'aria-label': label });

  function point(i, place) {
    const box = node.getBoundingClientRect();
    current = clamp(i, 0, count - 1);
    cursor.replaceChildren(layout.cursor(current));
    showTip(place ?? { clientX: box.left + layout.x(current), clientY: box.top + (layout.y?.(current) ?? 40) }, ...describe(current));
  }

  const leaving = (hide) => () => {
    cursor.replaceChildren();
    hide();
  };

  const choose = () => current >= 0 && (lead(current) || undefined)?.();
  function onkeydown(event) {
    const next = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: count - 1 }[event.key];
    if (event.key === 'Enter') choose();
    if (next === undefined) return;
    event.preventDefault();
    node.scrollIntoView({ block: 'nearest' });
    point(next);
  }

  const follow = (event) => {
    const box = node.getBoundingClientRect();
    point(layout.nearest(event.clientX - box.left, event.clientY - box.top), event);
  };
  const onclick = (event) => {
    follow(event);
    choose();
  };
  fill(node, { onpointermove: follow, onpointerleave: leaving(leaveTip), onblur: leaving(hideTip), onclick, onkeydown }, []);
  return keepDrawn(node, (width) => {
    layout = draw(width);
    node.replaceChildren(shape('svg', { class: 'chart', height }, layout.shapes, cursor));
  });
}

const bandCursor = (x, band) => (i) =>
  shape('rect', { class: 'band', x: x(i) - band / 2, y: PLOT.top, width: band, height: PLOT.height - PLOT.top - PLOT.bottom, opacity: band > 2 ? 0.08 : 0.5 });

// Rules and labels from 0 to `most`, at round multiples of `unit`.
function valueAxis(width, most, format, unit = 1) {
  const y = (value) => PLOT.height - PLOT.bottom - (value / Math.max(most, 1)) * (PLOT.height - PLOT.top - PLOT.bottom);
  const rule = (value) => [
    shape('line', { class: 'rule', x1: PLOT.left, x2: width - PLOT.right, y1: y(value), y2: y(value) }),
    shape('text', { x: PLOT.left - 8, y: y(value) + 4, 'text-anchor': 'end' }, value ? format(value) : '0'),
  ];
  return { y, rules: ticks(0, most / unit, 5).values.map((value) => rule(value * unit)) };
}

const axisLabel = (x, text) => shape('text', { x, y: PLOT.height - 6, 'text-anchor': 'middle' }, text);

function stepChart(steps) {
  const parts = steps[0].idle_ns == null ? [{ key: 'duration_ns', label: 'Step', colour: 'step' }] : BUCKETS;

  function draw(width) {
    const { y, rules } = valueAxis(width, Math.max(...steps.map((step) => step.duration_ns)), formatTime);
    const band = (width - PLOT.left - PLOT.right) / steps.length;
    const bar = band < 4 ? band : Math.min(band * 0.75, 90);
    const x = (i) => PLOT.left + (i + 0.5) * band;
    const every = Math.ceil((String(steps.at(-1).id).length * 8 + 16) / band);
    const column = (step, i) => {
      let below = 0;
      const piece = ({ key, colour: name }) => {
        const bottom = y(below);
        below += Number(step[key]);
        return shape('rect', { x: x(i) - bar / 2, y: y(below), width: bar, height: bottom - y(below), fill: `var(--${name})` });
      };
      return [parts.filter(({ key }) => step[key] > 0).map(piece), i % every === 0 && axisLabel(x(i), step.id)];
    };
    return { shapes: [rules, steps.map(column)], x, cursor: bandCursor(x, band), nearest: (at) => Math.floor((at - PLOT.left) / band) };
  }

  function describe(i) {
    const step = steps[i];
    const line = ({ key, label }) => step[key] > 0 && `${label}: ${formatTime(step[key])} · ${formatShare(step[key] / step.duration_ns)}`;
    const batch = [step.phase, step.requests && counted(step.requests, 'request'), step.tokens && counted(step.tokens, 'token')];
    return [`Step ${step.id}: ${formatTime(step.duration_ns)}`, dotted(...batch), BUCKETS.map(line), step.host_ns != null && `On the host: ${formatTime(step.host_ns)}`];
  }

  return [
    plot({ label: 'Time of each step; the arrow keys choose one', count: steps.length, draw, describe, lead: (i) => toStep(steps[i]) }),
    legend(parts.filter(({ key }) => steps.some((step) => step[key] > 0))),
  ];
}

function memoryChart(memory) {
  const curve = memory.curve;
  const series = [
    { key: 'reserved_bytes', label: 'Reserved', colour: 'communication', area: 0 },
    { key: 'allocated_bytes', label: 'Allocated', colour: 'compute', area: 0.2 },
  ].filter(({ key }) => curve.some((point) => point[key] != null));
  const [from, to] = [Number(curve[0].time_ns), Number(curve.at(-1).time_ns)];
  const most = Math.max(...series.flatMap(({ key }) => curve.map((point) => point[key] ?? 0)));

  function draw(width) {
    const { y, rules } = valueAxis(width, most, formatBytes, 2 ** Math.floor(Math.log2(Math.max(most / 2.5, 1))));
    const place = (time) => PLOT.left + ((time - from) / Math.max(to - from, 1)) * (width - PLOT.left - PLOT.right);
    const x = (i) => place(curve[i].time_ns);
    const line = ({ key, colour: name, area }) => {
      const points = curve.filter((point) => point[key] != null);
      const start = place(points[0].time_ns);
      const path = `M${start} ${y(points[0][key])}${points.map((point) => `H${place(point.time_ns)}V${y(point[key])}`).join('')}H${width - PLOT.right}`;
      return [shape('path', { d: `${path}V${y(0)}H${start}`, fill: `var(--${name})`, opacity: area }),
        shape('path', { d: path, fill: 'none', stroke: `var(--${name})`, 'stroke-width': 1.5 })];
    };
    const labels = ticks(from, to, width / 110).values.filter((time) => place(time) < width - 30).map((time) => axisLabel(place(time), formatTime(time)));
    const peak = shape('circle', { cx: place(memory.peak_time_ns), cy: y(memory.peak_bytes), r: 4, fill: 'var(--bad)' });
    const nearest = (at) => curve.reduce((best, _, i) => (Math.abs(x(i) - at) < Math.abs(x(best) - at) ? i : best), 0);
    return { shapes: [rules, series.map(line), labels, peak], x, nearest, cursor: bandCursor(x, 1) };
  }

  const describe = (i) => [`At ${formatTime(curve[i].time_ns)}`, series.map(({ key, label }) => `${label}: ${formatBytes(curve[i][key])}`)];
  return [
    plot({ label: 'Device memory over time; the arrow keys choose a moment', count: curve.length, draw, describe, lead: (i) => toMoment(curve[i].time_ns) }),
    legend([...series, { label: 'Peak', colour: 'bad' }]),
  ];
}
