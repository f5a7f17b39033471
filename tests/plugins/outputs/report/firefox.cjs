// SPDX-License-Identifier: Apache-2.0
// Tries the main paths of a report and of a job's page in Firefox:  node firefox.cjs PROGRAM REPORT JOB_PAGE
//
// A copy of each page gains a script that uses it, and prints what it saw.
'use strict';
const { deepStrictEqual: equal } = require('assert');
const { spawn } = require('child_process');
const { once } = require('events');
const fs = require('fs');
const path = require('path');
const readline = require('readline');
const { pathToFileURL } = require('url');

const [program, report, job] = process.argv.slice(2);
const PREFERENCES = {
  'browser.dom.window.dump.enabled': true, 'network.dns.disabled': true, 'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false, 'network.trr.mode': 5, 'datareporting.policy.dataSubmissionEnabled': false,
};

// These two run in the pages.
async function useReport(text, colours) {
  document.querySelector('.finding .ways .link').click();
  const cause = text('.inspector b');
  document.querySelector('#kernels td.name').click();
  const [matches, source] = [text('.matches'), text('.inspector dd:last-child')];
  await new Promise((resolve) => {
    addEventListener('popstate', resolve);
    history.back();
  });
  return [cause, matches, source, text('.inspector b'), colours() > 5];
}

async function useJob(text, colours) {
  return [text('.finding .ways a'), colours() > 5];
}

function copy(file, use, next) {
  const name = path.resolve(`firefox-${use.name}.html`);
  fs.writeFileSync(name, fs.readFileSync(file, 'utf8').replace('</body>', () => `<script>
    const text = (selector) => document.querySelector(selector).textContent;
    const colours = () => new Set(new Uint32Array(document.querySelector('canvas').getContext('2d').getImageData(0, 0, 600, 120).data.buffer)).size;
    (${use})(text, colours).catch(String).then((seen) => {
      dump('seen ' + JSON.stringify(seen) + '\\n');
      ${next ? `location.assign(${JSON.stringify(next)});` : ''}
    });
  </script></body>`));
  return pathToFileURL(name).href;
}

async function main() {
  const profile = fs.mkdtempSync(path.resolve('firefox-'));
  fs.writeFileSync(path.join(profile, 'user.js'), Object.entries(PREFERENCES).map(([key, value]) => `user_pref("${key}", ${value});\n`).join(''));
  const browser = spawn(program, ['--headless', '--no-remote', '--profile', profile, copy(report, useReport, copy(job, useJob))],
    { stdio: ['ignore', 'pipe', 'ignore'], timeout: 200000, env: { ...process.env, HOME: profile } });
  const closed = once(browser, 'close');
  const seen = [];
  for await (const line of readline.createInterface(browser.stdout))
    if (line.startsWith('seen ') && seen.push(JSON.parse(line.slice(5))) === 2) browser.kill();
  await closed;
  equal(seen, [['aten::nonzero', '6 slices match · 1 of 6', 'model.py(40): forward', 'aten::nonzero', true], ['Open the report of rank 2', true]]);
}

main();
