// SPDX-License-Identifier: Apache-2.0
// Scenarios on a job's page.
'use strict';
const { deepStrictEqual: equal, ok, match } = require('assert');
const { first, sections, status } = require('./reader.cjs');

const rankShown = async (page) => Number((await first(page, '#facts')).match(/Rank (\d+)/)[1]);

module.exports = {
  // Rank 2 of 4 is slow.
  async job(page, file) {
    await page.open(file);
    match(await first(page, '#timeline > .note'), /aligned to rank 0’s.*error is \d/);
    match(await first(page, '.flags code'), /^--hooks \+perfetto --set perfetto.ranks=0,2\b/);
    const computing = await page.evaluate(`{
      const { width, height } = document.querySelector('canvas');
      const pen = document.querySelector('canvas').getContext('2d');
      [0, 1, 2, 3].map((rank) => new Uint32Array(pen.getImageData(0, height - 4 - (4 - rank) * 40 + 18, width, 1).data.buffer).filter((pixel) => pixel === 0xfff09b5b).length);
    }`);
    ok(computing[0] > 100 && [0, 1, 3].every((rank) => computing[2] > computing[rank] * 1.2), computing.join());

    await page.loading(() => page.click('.finding .ways a'));
    equal(await rankShown(page), 2);
    await page.open(file);
    await page.loading(() => page.click('#ranks tbody td:last-of-type button'));
    equal(await rankShown(page), 2);

    await page.open(file);
    await page.evaluate('document.querySelector("#links .plot").focus()');
    await page.press('ArrowRight');
    match(await first(page, '#tip'), /^Rank \d to rank \d/);
    await page.evaluate('document.querySelector("#heat-map .plot").focus()');
    for (const key of ['ArrowDown', 'ArrowDown', 'ArrowRight']) await page.press(key);
    match(await first(page, '#tip'), /^Rank 3, step 2/);
    await page.loading(() => page.press('Enter'));
    equal(await rankShown(page), 3);
    ok(await page.evaluate('explorer.timeline.mark[0] === DATA.steps[1].start_ns'));

    // `waiting_ranks` is a count, not a rank.
    await page.open(file);
    equal(await page.evaluate('findingWays.links({ evidence: { rank: 9, waiting_ranks: 3, least_affected: DATA.ranks[1].capture } })[0].map((way) => way.textContent)'),
      ['Open the report of rank 1']);

    // A moment in which a rank only communicates must open on a collective.
    const time = await page.evaluate('{ const row = DATA.timeline.rows[1]; row.start_ns + (row.communication.indexOf("99999") + 2.5) * row.cell_ns }');
    await page.open(file, { hash: `#timeline?rank=1&time=${time}` });
    match(await first(page, '.status'), /^Rank 1 .* 100% communication/);
    await page.loading(() => page.press('Enter'));
    equal(await rankShown(page), 1);
    match(await status(page), /^Marked/);
    ok(await page.evaluate(`{
      const middle = (explorer.timeline.mark[0] + explorer.timeline.mark[1]) / 2;
      SLICES.singles.some(({ role, start, end }) => role === ROLE.communication && start <= middle && middle <= end);
    }`));
  },

  async uncompared(page, file) {
    await page.open(file);
    equal(await sections(page), ['comparison', 'others', 'health']);
    equal(await page.texts('#comparison h3'), ['Nothing could be compared']);
    await page.loading(() => page.click('#others a'));
    equal(await page.texts('h1'), ['a #1?%<i>.folded']);
  },
};
