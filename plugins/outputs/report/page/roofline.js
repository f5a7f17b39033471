// SPDX-License-Identifier: Apache-2.0
// Operators against what the device can reach: their rate over the FLOPs that they do for each byte.

const ROOFLINE_HEIGHT = 340;

function logScale(least, most, start, end) {
  const [low, high] = [Math.log10(least) - 0.25, Math.log10(most) + 0.25];
  const place = (value) => start + ((Math.log10(value) - low) / (high - low)) * (end - start);
  const every = Math.ceil(((high - low) * 44) / Math.abs(end - start));
  const powers = Array.from({ length: Math.floor(high) - Math.ceil(low) + 1 }, (_, i) => Math.ceil(low) + i).filter((power) => power % every === 0);
  return { place, least: 10 ** low, most: 10 ** high, marks: powers.map((power) => 10 ** power) };
}

// One for each model and rate of the matrix work in `points`; without any, the highest.
function findRoofs(points, peaks) {
  const known = peaks.filter((peak) => peak.reachable_tflops_per_second > 0 && peak.terabytes_per_second > 0);
  const used = known.filter((peak) => points.some((point) => point.precision === peak.precision && point.device_model === peak.device_model));
  const roofs = new Map();
  for (const peak of used.length ? used : known.filter(({ precision }) => precision === 'float32')) {
    const key = `${peak.device_model} ${peak.reachable_tflops_per_second}`;
    roofs.set(key, { label: [roofs.get(key)?.label, peak.precision].filter(Boolean).join(', '), rate: peak.reachable_tflops_per_second, bandwidth: peak.terabytes_per_second });
  }
  return [...roofs.values()];
}

function rooflineChart(operators, peaks, colourOf, lead) {
  const rated = operators.filter((row) => row.flops_per_call > 0 && row.bytes_per_call > 0 && row.tflops_per_second > 0);
  // The tiniest would stretch the axes, and press those that matter together.
  const least = sum(rated, (row) => row.total_duration_ns) / 1000;
  const points = rated.filter((row) => row.total_duration_ns >= least);
  if (!points.length) return null;
  const roofs = findRoofs(points, peaks);
  const intensity = (point) => point.flops_per_call / point.bytes_per_call;
  const across = [...points.map(intensity), ...roofs.map(({ rate, bandwidth }) => (3 * rate) / bandwidth)];
  const rates = [...points.map((point) => point.tflops_per_second), ...roofs.map(({ rate }) => rate)];
  const radius = (point) => 3 + 13 * Math.sqrt(point.total_duration_ns / points[0].total_duration_ns);

  function draw(width) {
    const [right, bottom] = [width - PLOT.right, ROOFLINE_HEIGHT - 40];
    const x = logScale(Math.min(...across), Math.max(...across), PLOT.left, right);
    const y = logScale(Math.min(...rates), Math.max(...rates), bottom, PLOT.top);
    const places = points.map((point) => [x.place(intensity(point)), y.place(point.tflops_per_second)]);
    const roof = ({ rate, bandwidth }) => {
      const first = Math.max(x.least, y.least / bandwidth);
      return shape('path', { class: 'roof', d: `M${x.place(first)} ${y.place(first * bandwidth)}L${x.place(rate / bandwidth)} ${y.place(rate)}H${right}` });
    };
    // No point lies left of the slope, so a label there hides none.
    const roofLabel = ({ label, rate, bandwidth }) =>
      shape('text', { class: 'halo', x: x.place(rate / bandwidth) - 22, y: y.place(rate) + 1, 'text-anchor': 'end' }, `${label}: ${formatFigure(rate)}`);
    const shapes = [
      y.marks.map((rate) => [shape('line', { class: 'rule', x1: PLOT.left, x2: right, y1: y.place(rate), y2: y.place(rate) }),
        shape('text', { x: PLOT.left - 8, y: y.place(rate) + 4, 'text-anchor': 'end' }, formatFigure(rate))]),
      x.marks.map((mark) => [shape('line', { class: 'rule', x1: x.place(mark), x2: x.place(mark), y1: PLOT.top, y2: bottom }),
        shape('text', { x: x.place(mark), y: bottom + 16, 'text-anchor': 'middle' }, formatFigure(mark))]),
      shape('text', { x: 0, y: 10 }, 'TFLOP/s'), shape('text', { x: (PLOT.left + right) / 2, y: bottom + 34, 'text-anchor': 'middle' }, 'FLOPs for each byte'),
      roofs.map(roof),
      points.map((point, i) => shape('circle', { class: 'point', cx: places[i][0], cy: places[i][1], r: radius(point), fill: `var(--${colourOf(point.category)})` })),
      roofs.map(roofLabel),
    ];
    const nearest = (left, top) => places.indexOf(greatest(places, ([px, py]) => -Math.hypot(px - left, py - top)));
    const cursor = (i) => shape('circle', { class: 'ring', cx: places[i][0], cy: places[i][1], r: radius(points[i]) + 2 });
    return { shapes, nearest, cursor, x: (i) => places[i][0], y: (i) => places[i][1] };
  }

  const describe = (i) => {
    const point = points[i];
    return [point.name, dotted(point.input_shapes, point.precision), `${counted(point.calls, 'call')} in ${formatTime(point.total_duration_ns)}`,
      dotted(`${formatFigure(point.tflops_per_second)} TFLOP/s`, point.efficiency != null && `${formatShare(point.efficiency)} of the roofline`, point.estimated && 'estimated')];
  };
  const limits = roofs.length
    ? `The lines are the rates that ${[...new Set(peaks.map((peak) => peak.device_model))].join(' and ')} can reach, so a large point far below them has much to gain.`
    : 'The device’s peaks are not known, so there is no roof.';
  return [
    plot({ label: 'Roofline; the arrow keys choose an operator', height: ROOFLINE_HEIGHT, count: points.length, draw, describe, lead: (i) => lead(points[i]) }),
    legend([...new Set(points.map((point) => point.category))].map((category) => ({ label: category, colour: colourOf(category) }))),
    note(sentences('A point is an operator and shape, as large as its time.', limits,
      rated.length > points.length && `It leaves out ${formatCount(rated.length - points.length)} that each take under 0.1% of that time.`)),
  ];
}
