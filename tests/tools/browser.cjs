// SPDX-License-Identifier: Apache-2.0
// Drives headless Chromium through its DevTools pipe. CHROMIUM may name the program.
//
//   await withBrowser(async (page) => { await page.open(FILE); ... });
//
// It fails if a page throws, logs an error or asks for anything but itself.
'use strict';
const assert = require('assert');
const { spawn } = require('child_process');
const { EventEmitter, once } = require('events');
const fs = require('fs');
const os = require('os');
const path = require('path');
const { pathToFileURL } = require('url');

const FLAGS = [
  '--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
  '--disable-component-update', '--disable-sync', '--remote-debugging-pipe', '--hide-scrollbars',
];
const TIMEOUT_MS = 300000;

function connect(browser) {
  const events = new EventEmitter();
  let pending = '';
  let lastId = 0;
  browser.stdio[4].setEncoding('utf8').on('data', (text) => {
    const messages = (pending + text).split('\0');
    pending = messages.pop();
    for (const message of messages.map((json) => JSON.parse(json))) events.emit(message.method ?? `reply ${message.id}`, message.params ?? message);
  });
  async function call(method, params, sessionId) {
    browser.stdio[3].write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
    const [reply] = await once(events, `reply ${lastId}`);
    assert.ok(!reply.error, `${method}: ${reply.error?.message}`);
    return reply.result;
  }
  return { events, call };
}

function makePage(send, events) {
  const page = {
    send,
    async evaluate(expression) {
      const reply = await send('Runtime.evaluate', { expression, returnByValue: true, awaitPromise: true });
      assert.ok(!reply.exceptionDetails, reply.exceptionDetails?.exception?.description);
      return reply.result.value;
    },
    async open(file, { width = 1280, height = 900, dark = false, hash = '' } = {}) {
      await send('Emulation.setDeviceMetricsOverride', { width, height, deviceScaleFactor: 1, mobile: false });
      await send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value: dark ? 'dark' : 'light' }] });
      await page.loading(() => send('Page.navigate', { url: 'about:blank' }));
      await page.loading(() => send('Page.navigate', { url: pathToFileURL(file).href + hash }));
    },
    // Waits for the page to which `act` leads.
    loading: (act) => Promise.all([once(events, 'Page.loadEventFired'), act()]),
    // Waits until the page has drawn what was last asked of it.
    settle: () => page.evaluate('new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))'),
    async back() {
      await page.evaluate('new Promise((resolve) => { addEventListener("popstate", () => resolve(), { once: true }); history.back(); })');
      await page.settle();
    },
    // Whether an element lies wholly in the window, below the bar at its top.
    sees: (selector) => page.evaluate(`{
      const box = document.querySelector(${JSON.stringify(selector)}).getBoundingClientRect();
      box.height > 0 && box.top >= 46 && box.bottom <= innerHeight && box.left >= 0 && box.right <= innerWidth;
    }`),
    texts: (selector) => page.evaluate(`[...document.querySelectorAll(${JSON.stringify(selector)})].map((node) => node.textContent)`),
    // Scrolls to an element and gives its middle.
    locate: (selector) => page.evaluate(`{
      const node = document.querySelector(${JSON.stringify(selector)});
      node.scrollIntoView({ block: 'center' });
      const box = node.getBoundingClientRect();
      ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
    }`),
    mouse: (type, place) => send('Input.dispatchMouseEvent', { type, button: 'left', clickCount: 1, ...place }),
    async click(selector) {
      const place = await page.locate(selector);
      for (const type of ['mousePressed', 'mouseReleased']) await page.mouse(type, place);
    },
    async press(key) {
      for (const type of ['keyDown', 'keyUp']) await send('Input.dispatchKeyEvent', { type, key, text: key === 'Enter' ? '\r' : undefined });
    },
    type: (text) => send('Input.insertText', { text }),
  };
  return page;
}

async function drive(browser, use) {
  const { events, call } = connect(browser);
  const { targetId } = await call('Target.createTarget', { url: 'about:blank' });
  const { sessionId } = await call('Target.attachToTarget', { targetId, flatten: true });
  const send = (method, params) => call(method, params, sessionId);
  const problems = [];
  events.on('Runtime.exceptionThrown', ({ exceptionDetails }) => problems.push(exceptionDetails.exception?.description));
  events.on('Log.entryAdded', ({ entry }) => entry.level === 'error' && problems.push(entry.text));
  events.on('Network.requestWillBeSent', ({ type, request }) => type === 'Document' || request.url.startsWith('data:') || problems.push(request.url));
  for (const domain of ['Page', 'Runtime', 'Log', 'Network']) await send(`${domain}.enable`);
  try {
    await use(makePage(send, events));
  } finally {
    await call('Browser.close');
    assert.deepStrictEqual(problems, []);
  }
}

async function withBrowser(use) {
  const profile = fs.mkdtempSync(path.join(os.tmpdir(), 'profpipe-browser-'));
  // Chromium's sandbox refuses to start as root.
  const flags = [...FLAGS, `--user-data-dir=${profile}`, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])];
  const browser = spawn(process.env.CHROMIUM ?? 'chromium', flags, { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'], timeout: TIMEOUT_MS });
  const exited = once(browser, 'exit');
  // Should the browser die, node would run out of work and exit as if all were well.
  process.exitCode = 1;
  try {
    await drive(browser, use);
    process.exitCode = 0;
  } finally {
    await exited;
    fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}

module.exports = { withBrowser };
