// SPDX-License-Identifier: Apache-2.0
// A grid of coloured cells, which the pointer and the arrow keys both walk through.

function scale(low, high, colourName) {
  return element('div', { class: 'scale' }, low,
    element('i', { style: `background: linear-gradient(90deg, var(--sunken), var(--${colourName}))` }), high);
}

// The nearest cell in a direction, in the same row or column if there is one.
function neighbour(cells, from, [across, down]) {
  const ahead = (cell) => (cell.column - from.column) * across + (cell.row - from.row) * down;
  const aside = (cell) => Math.abs((cell.column - from.column) * down + (cell.row - from.row) * across);
  return greatest(cells.filter((cell) => ahead(cell) > 0), (cell) => -aside(cell) * 1000 - ahead(cell)) ?? from;
}

// `cells` are {row, column, strength from 0 to 1, text, tip, href?}. `rows` and `columns` are their labels.
function grid({ label, rows, columns: heads, rowTitle, columnTitle, cells, colourName, square }) {
  const nodes = new Map();
  let current = null;

  function onkeydown(event) {
    const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (event.key === 'Enter' && current?.href) address.leave(current.href);
    if (!move || !cells.length) return;
    event.preventDefault();
    nodes.get(current)?.classList.remove('current');
    current = current ? neighbour(cells, current, move) : greatest(cells, (cell) => cell.strength);
    nodes.get(current).classList.add('current');
    nodes.get(current).scrollIntoView({ block: 'nearest' });
    const box = nodes.get(current).getBoundingClientRect();
    showTip({ clientX: box.right - 10, clientY: box.bottom - 14 }, ...current.tip);
  }

  const node = element('div', { class: 'plot', tabindex: 0, role: 'group', 'aria-label': `${label}; the arrow keys choose a cell`, onkeydown, onblur: hideTip });
  return keepDrawn(node, (width) => {
    const [left, top] = [58, 38];
    const cellWidth = Math.min((width - left) / heads.length, square ? 56 : 160);
    const cellHeight = square ? cellWidth : clamp(560 / rows.length, 5, 26);
    const gap = Math.min(cellWidth, cellHeight) > 9 ? 2 : 0.5;
    const every = (labels, size, needed, draw) => labels.map((text, i) => i % Math.ceil(needed / size) === 0 && draw(String(text), i));
    const drawCell = (cell) => {
      nodes.set(cell, shape('rect', {
        x: left + cell.column * cellWidth, y: top + cell.row * cellHeight, width: cellWidth - gap, height: cellHeight - gap, rx: gap,
        class: cell === current ? 'cell current' : 'cell', fill: `var(--${colourName})`, 'fill-opacity': 0.07 + 0.93 * clamp(cell.strength, 0, 1),
        onpointermove: (event) => showTip(event, ...cell.tip), onpointerleave: leaveTip,
      }));
      return [
        cell.href ? shape('a', { href: cell.href, tabindex: -1 }, nodes.get(cell)) : nodes.get(cell),
        cellWidth >= 44 && cellHeight >= 16 && shape('text', {
          x: left + (cell.column + 0.5) * cellWidth - 1, y: top + (cell.row + 0.5) * cellHeight + 3, 'text-anchor': 'middle',
          class: cell.strength > 0.6 ? 'value strong' : 'value',
        }, cell.text),
      ];
    };
    node.replaceChildren(shape('svg', { class: 'chart grid', height: top + cellHeight * rows.length + 6 },
      shape('text', { x: left, y: 11 }, columnTitle), shape('text', { x: left - 8, y: top - 8, 'text-anchor': 'end' }, rowTitle),
      square && shape('rect', { x: left - 1, y: top - 1, width: cellWidth * heads.length, height: cellHeight * rows.length, fill: 'none', class: 'rule' }),
      every(heads, cellWidth, 36, (text, i) => shape('text', { x: left + (i + 0.5) * cellWidth, y: top - 8, 'text-anchor': 'middle' }, text)),
      every(rows, cellHeight, 15, (text, i) => shape('text', { x: left - 8, y: top + (i + 0.5) * cellHeight + 3, 'text-anchor': 'end' }, text)),
      cells.map(drawCell)));
  });
}
