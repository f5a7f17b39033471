// SPDX-License-Identifier: Apache-2.0
// Draws the lines of the timeline. `frame` is that of viewport.js.

const SIZE = { heading: 22, row: 16, gap: 4 };

// Items thinner than a pixel share one, whose strength tells how busy it is.
function drawItems({ pen, width, left, from, to, x, fills, ink, isFaint, isSearching, isUnlabelled }, items, y) {
  let pixel = null;
  const paint = (item, at, size, filled) => {
    pen.globalAlpha = isFaint(item) ? 0.18 : 0.3 + (item.count > 1 ? 0.55 : 0.7) * Math.min(filled, 1);
    pen.fillStyle = fills[item.role];
    pen.fillRect(at, y, size, SIZE.row - 1);
  };
  const flush = () => pixel && paint(pixel.item, pixel.x, 1, pixel.filled);
  for (let i = firstFrom(items, from); i < items.length && items[i].start <= to; i++) {
    const item = items[i];
    const at = Math.max(x(item.start), left);
    const size = Math.min(x(item.end), width) - at;
    if (size >= 1) {
      paint(item, at, size > 5 ? size - 1 : size, item.filled);
      pen.globalAlpha = 1;
      pen.fillStyle = isFaint(item) || item.count > 1 ? ink.faint : ink.plain;
      if (!isUnlabelled && size > (item.count > 1 ? 110 : 30))
        drawText(pen, item.count > 1 ? `${formatCount(item.count)} merged` : SLICES.nameOf(item), at + 3, y + SIZE.row / 2, size - 7);
      continue;
    }
    if (pixel?.x !== Math.floor(at)) {
      flush();
      pixel = { x: Math.floor(at), item, filled: 0, most: -1 };
    }
    const weight = size + (isFaint(item) ? 0 : 1);
    pixel.filled += size * item.filled + (isSearching && !isFaint(item) ? 1 : 0);
    if (weight > pixel.most) Object.assign(pixel, { item, most: weight });
  }
  flush();
  pen.globalAlpha = 1;
}

function drawLine(frame, { heading, label, row }, y) {
  const { pen, width, left, family } = frame;
  pen.font = `${heading ? '600 12px' : '11.5px'} ${family}`;
  if (heading) {
    pen.fillStyle = colour('sunken');
    pen.fillRect(0, y, width, SIZE.heading);
  }
  pen.fillStyle = colour('text');
  if (heading) return drawText(pen, heading, 8, y + SIZE.heading / 2, width - 16, 0.5);
  if (label) {
    // It is their numbers that tell threads and streams apart.
    const isTight = pen.measureText(label).width > left - 14;
    drawText(pen, isTight ? label.replace(/^(thread|stream|queue) +(?=\d)/i, '').replace(/^(\d+) .*/, '$1') : label, 8, y + SIZE.row / 2, left - 14, 0.6);
  }
  pen.font = `11px ${family}`;
  drawItems(frame, row.items, y);
  drawItems(frame, row.extras, y);
}

function drawStrip(frame, rows) {
  const { pen, width, left, family } = frame;
  pen.fillStyle = colour('line');
  pen.fillRect(0, RULER, width, SIZE.row + SIZE.gap + 1);
  pen.fillStyle = colour('card');
  pen.fillRect(0, RULER, width, SIZE.row + SIZE.gap);
  pen.fillStyle = colour('muted');
  pen.font = `11px ${family}`;
  drawText(pen, 'Device work', 8, RULER + 2 + SIZE.row / 2, left - 14);
  for (const items of rows) drawItems({ ...frame, isUnlabelled: rows.length > 1 }, items, RULER + 2);
}

function drawOutline({ pen, width, left, from, to, x }, slice, y, weight) {
  if (slice.end < from || slice.start > to) return;
  const start = Math.max(x(slice.start), left);
  pen.strokeStyle = colour('text');
  pen.lineWidth = weight;
  pen.strokeRect(start, y, clamp(x(slice.end) - start, 1, width), SIZE.row - 1);
}

// From the start of one slice to that of another. An end that is out of sight is drawn at the edge.
function drawArrow({ pen, width, left, x }, source, sourceY, target, targetY) {
  if (Math.max(x(source.start), x(target.start)) < left || Math.min(x(source.start), x(target.start)) > width) return;
  const [start, end] = [source, target].map((slice) => clamp(x(slice.start) + 1, left, width));
  const down = Math.sign(targetY - sourceY) || 1;
  const [top, tip] = [sourceY + SIZE.row / 2 + (down * SIZE.row) / 2, targetY + SIZE.row / 2 - (down * SIZE.row) / 2];
  const middle = (top + tip) / 2;
  pen.strokeStyle = pen.fillStyle = colour('text');
  pen.lineWidth = 1.25;
  pen.stroke(new Path2D(`M${start} ${top}C${start} ${middle} ${end} ${middle} ${end} ${tip - down * 6}`));
  pen.fill(new Path2D(`M${end} ${tip}l4 ${-down * 7}h-8z`));
}
