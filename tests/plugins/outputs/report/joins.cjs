// SPDX-License-Identifier: Apache-2.0
// Scenarios in which one part of a capture's report leads to another.
'use strict';
const { deepStrictEqual: equal, notDeepStrictEqual: differ, ok, match } = require('assert');
const { facts, first, retype, seesSelection, selected, status, view } = require('./reader.cjs');

const matches = (page) => first(page, '#timeline .matches');
const arrowsDrawn = (page) => page.evaluate(`{
  let count = 0;
  const { stroke } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.stroke = () => count++;
  explorer.timeline.draw();
  CanvasRenderingContext2D.prototype.stroke = stroke;
  count;
}`);

async function followFinding(page) {
  await page.click('.finding .ways .link');
  equal(await selected(page), 'aten::nonzero');
  ok(await seesSelection(page));
  const place = await view(page);
  for (let i = 0; i < 6; i++) await page.press('ArrowDown');
  equal(await view(page), place);

  const height = () => page.evaluate('explorer.timeline.content.offsetHeight');
  const folded = await height();
  equal(await page.texts('.toggles .link'), ['+28 levels']);
  await page.click('.toggles .link');
  equal(await height(), folded + 28 * 16);
  await page.back();
  ok(await page.sees('.finding .ways .link'));
  equal(await height(), folded);
}

async function followKernel(page) {
  await page.click('#kernels td.name');
  const { Launch, ...others } = await facts(page);
  match(Launch, /^hipLaunchKernel20.0 µs earlier$/);
  equal(others, { Operator: 'aten::mm20.0 µs', Module: 'Net_0 / Linear_0', Shapes: '[[4096,2048],[2048,4096]] · bfloat16', Source: 'model.py(40): forward' });
  equal(await arrowsDrawn(page), 1);
  const kernel = await selected(page);
  ok(kernel.length > 450);

  await page.click('.inspector dd .link');
  equal(await selected(page), 'aten::mm');
  equal((await facts(page)).Kernels, `${kernel}490 µs`);
  equal(await arrowsDrawn(page), 1);
  await page.back();
  equal(await selected(page), kernel);

  await page.click('#kernels tbody tr:nth-child(2) td');
  equal((await facts(page)).Module, 'Net_0 / Linear_1');
  return kernel;
}

async function search(page, kernel) {
  await retype(page, '#timeline input', 'no such thing');
  equal(await matches(page), 'No slice matches');
  await retype(page, '#timeline input', ` ${kernel.toUpperCase()} `);
  equal(await matches(page), '6 slices match');
  await page.click('#timeline .toolbar button:nth-child(3)');
  const starts = new Set();
  for (let i = 1; i <= 7; i++) {
    await page.click('[aria-label="Next match"]');
    equal(await matches(page), `6 slices match · ${((i - 1) % 6) + 1} of 6`);
    ok(await seesSelection(page));
    starts.add(await status(page));
  }
  equal(starts.size, 6);
  await page.click('[aria-label="Previous match"]');
  match(await matches(page), /6 of 6$/);
}

// The address alone must bring a colleague to the same view.
async function sendLink(page, file) {
  await page.click('#kernels th:nth-child(2) button');
  await page.click('#timeline canvas');
  await page.press('w');
  await page.press('ArrowDown');
  const look = async () => [await view(page), await status(page), await matches(page), await page.texts('#kernels th[aria-sort]')];
  const mine = await look();
  const hash = await page.evaluate('new Promise((resolve) => setTimeout(() => resolve(location.hash), 150))');
  await page.open(file, { hash });
  equal(await look(), mine);
  ok(await page.sees('.inspector'));
  await page.open(file, { hash: '#timeline?from=x&to=-5&slice=length&mark=1_&open=99&device=7&clock=1_x&kernels.order=-None' });
  equal(await selected(page), undefined);
}

async function useModules(page) {
  const names = () => page.texts('#modules .card:first-of-type td.name');
  equal(await names(), ['▾Net_0', 'Linear_1', 'Linear_0']);
  await page.click('#modules th:first-child button');
  equal(await names(), ['▾Net_0', 'Linear_0', 'Linear_1']);
  await page.click('#modules .branch button');
  equal(await names(), ['▸Net_0']);
  await retype(page, '#modules input', 'linear_1');
  equal(await names(), ['Net_0/Linear_1']);
  await page.click('#modules td.name');
  equal((await facts(page)).Module, 'Net_0 / Linear_1');
}

// Every row, in every table but that of health, must lead to something in sight on the timeline.
async function followAllRows(page) {
  const failures = await page.evaluate(`[...document.querySelectorAll('section:not(#health) tbody tr')].filter((row) => {
    address.go('findings', { slice: null, mark: null });
    row.cells[0].click();
    const { selected, mark, from, to } = explorer.timeline;
    const [start, end] = selected ? [selected.start, selected.end] : mark ?? [];
    return !(address.section === 'timeline' && end >= from && start <= to);
  }).map((row) => row.closest('section').id + ': ' + row.textContent)`);
  equal(failures, []);
}

module.exports = {
  followAllRows,

  async joins(page, file) {
    await page.open(file, { height: 800 });
    await followFinding(page);
    await search(page, await followKernel(page));
    await sendLink(page, file);
    await useModules(page);
    await page.click('#operators .point');
    equal((await facts(page)).Operator, 'aten::mm20.0 µs');
    equal(await page.evaluate('document.querySelectorAll("#operators .roof").length'), 1);
    await page.open(file);
    await followAllRows(page);
  },

  async sizes(page, file) {
    for (const [width, height] of [[1280, 800], [1366, 650], [420, 800]]) {
      await page.open(file, { width, height });
      await page.evaluate('explorer.timeline.box.focus()');
      await page.press('ArrowDown');
      ok(await page.sees('.inspector .status') && await seesSelection(page), `${width}x${height}`);
      match(await status(page), /Compute, \d+ µs at [\d.]+ [µm]s/);
      ok(await page.evaluate('document.documentElement.scrollWidth <= innerWidth'));
    }
    const labels = await page.evaluate(`{
      const texts = [];
      CanvasRenderingContext2D.prototype.fillText = (text, x) => x < 20 && texts.push(text);
      explorer.timeline.draw();
      texts;
    }`);
    ok(labels.some((label) => label.includes('857610')) && labels.some((label) => label.includes('857710')), labels.join());
    await page.click('#steps .ways .link');
    match(await status(page), /^Marked: 8.00 ms/);
  },

  async devices(page, file) {
    const choose = (value) => page.evaluate(`chooser.value = '${value}'; chooser.dispatchEvent(new Event('change'))`);
    const devicesDrawn = () => page.evaluate('explorer.timeline.tracks.map(({ device }) => device).filter((device) => device >= 0)');
    await page.open(file);
    equal(await page.texts('#device option'), ['All devices', 'Device 0', 'Device 1']);
    match(await first(page, '#time > .note'), /device 0.*busiest of 2/);
    const [tiles, steps, explanations] = [await page.texts('#time dd'), await page.texts('#steps td'), await page.texts('#time .columns .card')];
    equal((await page.texts('#kernels td.name')).length, 3);

    await choose(1);
    differ(await page.texts('#time dd'), tiles);
    differ(await page.texts('#steps td'), steps);
    equal(await devicesDrawn(), [1]);
    equal((await page.texts('#kernels td.name'))[1], 'gradient_1');
    ok((await page.texts('.finding h3')).every((title) => title.startsWith('Device 1')));
    equal(await first(page, '#idle > .note'), 'Of device 1.');
    match((await page.texts('#time tbody tr'))[1], /^device 1.*shown above/);
    ok((await page.texts('.finding .chip')).every((text) => !/^(device|named) /.test(text)));
    equal((await page.evaluate('explorer.timeline.tracks.map(({ title }) => title)')).sort(), ['Stream 7', 'Thread 857611', 'Thread 857711']);
    ok(await page.evaluate('Boolean(findingWays.follow("kernel", "gradient") && !findingWays.follow("kernel", "nonzero"))'));
    equal((await page.texts('#idle .card:last-child tbody td')).slice(0, 3), ['Host too slow', 'aten::nonzero  at  train.py(25): level', 'gradient_1']);
    const explained = await page.texts('#time .columns .card');
    ok(explained.length === 2 && explained.every((text, i) => text !== explanations[i]), explained.join());
    await page.click('#idle tbody td');
    equal(await selected(page), 'aten::nonzero');
    match(await status(page), /857611/);
    await page.back();
    await page.back();
    equal((await devicesDrawn()).sort(), [0, 1]);

    // A finding on a device that the page has no room for is not the chosen one's.
    await page.evaluate('DATA.findings.push({ id: "other", title: "Device 2000", evidence: { device: 2000 } })');
    await choose(1);
    ok((await page.texts('.finding h3')).every((title) => title.startsWith('Device 1')));
  },

  // A capture too large to be drawn whole.
  async merged(page, file) {
    await page.open(file);
    match(await first(page, '#timeline > .note'), /on a device.*may be merged/);
    await page.click('#idle .card:last-child tbody tr:nth-child(3) td');
    equal(await selected(page), 'stall');
    equal(await page.evaluate('explorer.timeline.workRows.flat().filter(({ start, end }) => end > explorer.timeline.mark[0] && start < explorer.timeline.mark[1]).length'), 0);

    await retype(page, '#kernels input', 'RARE_1999 ');
    equal(await page.texts('#kernels td.name'), ['rare_1999']);
    await page.click('#kernels td.name');
    equal(await selected(page), 'rare_1999');
    equal((await facts(page)).Operator, 'issue1.00 µs');
    await retype(page, '#timeline input', 'common');
    match(await matches(page), /^148,000 slices match · [\d,]+ drawn singly$/);
  },
};
