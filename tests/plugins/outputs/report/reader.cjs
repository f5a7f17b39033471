// SPDX-License-Identifier: Apache-2.0
// What a reader sees on a page, for the scenarios.
'use strict';

const first = async (page, selector) => (await page.texts(selector))[0];

module.exports = {
  first,
  sections: (page) => page.evaluate('[...document.querySelectorAll("section")].map((node) => node.id)'),
  view: (page) => page.evaluate('({ from: Math.round(explorer.timeline.from), span: Math.round(explorer.timeline.to - explorer.timeline.from) })'),
  selected: (page) => first(page, '.inspector .status b'),
  status: (page) => first(page, '.inspector .status'),
  // The inspector's list, by label.
  facts: (page) => page.evaluate('Object.fromEntries([...document.querySelectorAll(".inspector dt")].map((label) => [label.textContent, label.nextSibling.textContent]))'),

  // Whether the selected slice is drawn within the window.
  seesSelection: (page) => page.evaluate(`{
    const { selected, box, heights, from, to } = explorer.timeline;
    const top = heights.get(selected.row) - box.scrollTop;
    selected.end >= from && selected.start <= to && top >= RULER && top + SIZE.row <= box.clientHeight && box.getBoundingClientRect().top + top < innerHeight;
  }`),

  async retype(page, selector, text) {
    await page.evaluate(`{ const box = document.querySelector(${JSON.stringify(selector)}); box.focus(); box.select(); }`);
    await page.type(text);
  },
};
