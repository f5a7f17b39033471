// SPDX-License-Identifier: Apache-2.0
// The view in the page's address, as #section?key=value, so that Back returns and a link can be sent.

const address = {
  section: '',
  values: new URLSearchParams(),
  watchers: [],
  timer: 0,

  get(key) { return this.values.get(key); },

  number(key) {
    const number = Number.parseFloat(this.get(key));
    return Number.isFinite(number) ? number : null;
  },

  // Has `apply` called whenever the reader goes somewhere.
  watch(apply) { this.watchers.push(apply); },

  // Notes a change of the view that is no step in the history. An empty value removes its key.
  keep(section, changes) {
    this.change(section, changes);
    // Browsers refuse to change the address as often as a drag would.
    this.timer ||= setTimeout(() => this.write('replaceState'), 100);
  },

  // Without a section, the page stays where it is scrolled to.
  go(section, changes = {}) {
    this.write('replaceState');
    this.change(section, changes);
    this.write('pushState');
    this.arrive(section != null);
  },

  leave(href) {
    this.write('replaceState');
    location.assign(href);
  },

  open(scrolls = true) {
    const [, section, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
    this.timer = clearTimeout(this.timer);
    this.section = section;
    this.values = new URLSearchParams(query);
    this.arrive(scrolls);
  },

  change(section, changes) {
    this.section = section ?? this.section;
    for (const [key, value] of Object.entries(changes)) {
      if (value == null || value === '') this.values.delete(key);
      else this.values.set(key, value);
    }
  },

  write(method) {
    const query = this.values.toString();
    this.timer = clearTimeout(this.timer);
    history[method]('seen', '', this.section || query ? `#${this.section}${query && '?'}${query}` : location.href.split('#')[0]);
  },

  arrive(scrolls) {
    hideTip();
    for (const apply of this.watchers) apply();
    for (const node of document.querySelectorAll('.addressed')) node.restore();
    redrawAll();
    const node = scrolls && document.getElementById(this.section);
    if (!node) return;
    (node.querySelector('.viewer') ?? node).scrollIntoView();
    node.querySelector('.tracks')?.focus({ preventScroll: true });
  },
};

// The browser itself scrolls back to where the reader left a view that was seen before.
addEventListener('popstate', (event) => address.open(!event.state));
