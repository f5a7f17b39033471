// SPDX-License-Identifier: Apache-2.0
// Uses the pages that report.c made, as a reader would:  node pages.cjs SCENARIO FILE [SCENARIO FILE]...
'use strict';
const { deepStrictEqual: equal, ok, match } = require('assert');
const fs = require('fs');
const path = require('path');
const { withBrowser } = require('../../../tools/browser.cjs');
const jobs = require('./jobs.cjs');
const { followAllRows, ...joins } = require('./joins.cjs');
const { first, sections, selected, status, view } = require('./reader.cjs');

const MARKUP = '</script><!--<img src=x onerror=alert(1)>@@data@@"\\';

async function useTimeline(page) {
  const whole = await view(page);
  await page.click('.finding .ways .link');
  const place = await view(page);
  ok(place.span < whole.span / 2);
  match(await status(page), /starts at 17\d{17} nsMarked: /);
  await page.press('w');
  equal((await view(page)).span, Math.round(place.span / 2));

  const before = await view(page);
  const middle = await page.locate('canvas');
  await page.mouse('mousePressed', middle);
  for (const type of ['mouseMoved', 'mouseReleased']) await page.mouse(type, { ...middle, x: middle.x - 100 });
  ok((await view(page)).from > before.from);
  await page.press('0');
  equal(await view(page), whole);
  ok(await page.evaluate('new Set(new Uint32Array(explorer.timeline.canvas.getContext("2d").getImageData(200, 50, 900, 20).data.buffer)).size > 5'));
}

async function useKernelTable(page) {
  const column = (number) => page.texts(`#kernels .card:first-of-type td:nth-child(${number})`);
  await page.click('#kernels .more');
  await page.click('#kernels th:nth-child(2) button');
  const calls = (await column(2)).map(Number);
  ok(calls.length > 10);
  equal(calls, [...calls].sort((a, b) => b - a));
  await page.press('Enter');
  equal((await column(2)).map(Number), calls.reverse());
  await page.click('#kernels input');
  await page.type('HCOM');
  const names = await column(1);
  ok(names.length > 0 && names.every((name) => name.startsWith('hcom')));
}

const scenarios = {
  ...joins,
  ...jobs,

  async planted(page, file) {
    await page.open(file, { width: 380, dark: true });
    ok(await page.evaluate('document.documentElement.scrollWidth <= innerWidth'));
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    equal(await background(), 'rgb(15, 19, 24)');
    await page.click('#theme');
    equal(await background(), 'rgb(245, 246, 248)');
    await page.loading(() => page.send('Page.reload'));
    equal(await background(), 'rgb(245, 246, 248)');

    await page.open(file);
    equal((await sections(page)).filter((id) => id !== 'modules').slice(0, 11),
      ['findings', 'time', 'steps', 'timeline', 'kernels', 'operators', 'idle', 'communication', 'input', 'memory', 'stacks']);
    equal(await page.evaluate('document.querySelector(".finding").dataset.id'), 'input-bound');
    await useTimeline(page);
    await useKernelTable(page);
    await page.click('#steps .plot');
    ok(await page.evaluate('explorer.timeline.mark[0] === DATA.steps[1].start_ns'));
    await page.evaluate('document.querySelector("#memory .plot").focus()');
    await page.press('End');
    match(await first(page, '#tip'), /Allocated: [\d.]+ GiB/);
    await page.settle();
    ok(await page.sees('#tip'));
    await page.evaluate('scrollBy(0, -200)');
    await page.settle();
    ok(await page.evaluate('tip.hidden'));
    ok(await page.evaluate('document.querySelector("#memory circle").getBoundingClientRect().right < innerWidth'));
    await page.open(file);
    await followAllRows(page);
  },

  // The device's first work comes late in the step. The closing screen lies beside the page.
  async headline(page, file) {
    const screen = fs.readFileSync(`${path.dirname(file)}.txt`, 'utf8');
    const [, compute, idle] = screen.match(/from the start of the first step\s+compute ([\d.]+%).*idle ([\d.]+%)/);
    await page.open(file);
    equal((await page.texts('#time dd')).slice(2, 4), [compute, idle]);
    ok((await page.texts('#time .legend li')).some((part) => part.startsWith('Idle') && part.endsWith(idle)));
  },

  async markup(page, file) {
    await page.open(file);
    equal(await page.texts('h1'), ['<b>@@data@@&amp;.json']);
    equal(await page.texts('#kernels td.name'), [MARKUP]);
    equal(await page.evaluate('document.querySelectorAll("img, h1 b").length'), 0);
    await page.evaluate('explorer.timeline.box.focus()');
    await page.press('ArrowDown');
    equal(await selected(page), MARKUP);
    match(await status(page), /Compute, 3 ns at 0 µs.*starts at 1736413971411629001 ns$/);
    equal(await page.texts('#health td.code:not(.prose)'), ['no-launch']);
    // A browser may lay the page out before its window has a size.
    await page.evaluate('explorer.timeline.box.style.width = "20px"; explorer.timeline.draw()');
  },

  async stacks(page, file) {
    await page.open(file);
    equal((await sections(page)).filter((id) => id !== 'health'), ['findings', 'stacks']);
    equal(await page.texts('.flame button'), ['All', 'main', '<i>read', 'write']);
    await page.click('.flame button:last-child');
    equal(await page.texts('.flame button'), ['All', 'main', 'write']);
    await page.press('ArrowUp');
    await page.press('Enter');
    equal((await page.texts('.flame button')).length, 4);
  },

  async titled(page, file) {
    await page.open(file);
    equal(await page.texts('#tables h3'), ['<b>Mine (2 rows)']);
    equal(await page.texts('#tables th'), ['name', 'count', 'share', 'total']);
    equal(await page.texts('#tables tbody td:not(.way)'), ['007', '9,007,199,254,740,993', '0.123', '1.50 µs', '<x>', '0', '–', '–']);
    equal(await page.texts('.finding h3'), ['<i>Theirs']);
    for (const way of ['#tables tr.leads', '.finding .ways .link']) {
      await page.click(way);
      equal(await selected(page), '<x>');
      await page.back();
    }
    await page.click('.finding button.chip');
    equal(await selected(page), 'AscendCL@wait');
  },

  async huge(page, file) {
    await page.open(file);
    match(await first(page, '#steps > .note'), /^5,000 steps. Each bar is the longest of 5\./);
    match(await first(page, '#timeline > .note'), /may be merged.*quietest tracks/);
  },
};

withBrowser(async (page) => {
  for (let at = 2; at < process.argv.length; at += 2) await scenarios[process.argv[at]](page, process.argv[at + 1]);
});
