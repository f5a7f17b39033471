// SPDX-License-Identifier: Apache-2.0
// The flame graph, callers above. flame.c describes its data.

const WEIGHTS = [
  { at: 1, label: 'Host time', format: formatTime },
  { at: 2, label: 'Device time', format: formatTime },
  { at: 0, label: 'Count', format: formatCount },
];
const FLAME_COLOURS = ['communication', 'transfer', 'wait', 'annotation'];
const FLAME_ROW = 20;

// Of a frame that begins with a path, the file is what tells it from its neighbours.
const shorten = (name) => name.replace(/^[^\s(]*\/(?=[^\s/]+\.py)/, '');

function buildTree(frames) {
  const path = [];
  for (const [depth, name, ...weights] of frames) {
    path[depth] = { name: depth ? name : 'All', depth, weights, parent: path[depth - 1], children: [] };
    path[depth].parent?.children.push(path[depth]);
  }
  return path[0];
}

function flameSection(frames) {
  const root = buildTree(frames);
  const weights = WEIGHTS.filter(({ at }) => root.weights[at] > 0);
  if (!weights.length) return;
  const state = { weight: weights[0], top: root, matches: null };
  const graph = element('div', { class: 'flame' });
  const count = element('span', { class: 'matches', 'aria-live': 'polite' });
  const way = element('span', { class: 'note' });
  const weigh = (frame) => frame.weights[state.weight.at];

  function frameButton(frame, left, width) {
    const hash = [...frame.name].reduce((total, letter) => (total * 31 + letter.codePointAt(0)) % 65521, 0);
    const amount = `${state.weight.format(weigh(frame))} · ${formatShare(weigh(frame) / weigh(root))}`;
    const faint = state.matches ? !state.matches(frame.name) : frame.depth < state.top.depth;
    const onclick = () => {
      update({ top: frame });
      frame.node.focus({ preventScroll: true });
    };
    frame.node = button(width > 24 ? shorten(frame.name) : '', onclick, {
      class: faint ? 'faint' : null,
      style: `left: ${left}px; width: ${width}px; top: ${frame.depth * FLAME_ROW}px; background: var(--${frame.depth ? FLAME_COLOURS[hash % FLAME_COLOURS.length] : 'step'})`,
      tabindex: frame === state.top ? 0 : -1,
      'aria-label': `${frame.name}, ${amount}`,
      onpointermove: (event) => showTip(event, frame.name, amount),
      onpointerleave: leaveTip,
      onblur: hideTip,
      onkeydown: (event) => walk(event, frame),
    });
    return frame.node;
  }

  function walk(event, frame) {
    const drawn = (list) => list.filter((other) => other.node?.isConnected);
    const siblings = drawn(frame.parent?.children ?? [frame]);
    const at = siblings.indexOf(frame);
    const targets = { ArrowUp: frame.parent, ArrowDown: drawn(frame.children)[0], ArrowLeft: siblings[at - 1], ArrowRight: siblings[at + 1] };
    if (!(event.key in targets)) return;
    event.preventDefault();
    const node = targets[event.key]?.node ?? frame.node;
    node.focus();
    const box = node.getBoundingClientRect();
    showTip({ clientX: box.left, clientY: box.top + 6 }, node.getAttribute('aria-label'));
  }

  function update(change) {
    Object.assign(state, change);
    const width = graph.clientWidth;
    const nodes = document.createDocumentFragment();
    let depth = 0;
    const add = (frame, left) => {
      const size = (weigh(frame) / weigh(state.top)) * width;
      if (size < 1) return size;
      nodes.append(frameButton(frame, left, size));
      depth = Math.max(depth, frame.depth);
      frame.children.reduce((at, child) => at + add(child, at), left);
      return size;
    };
    for (let frame = state.top.parent; frame; frame = frame.parent) nodes.prepend(frameButton(frame, 0, width));
    add(state.top, 0);
    graph.replaceChildren(nodes);
    graph.style.height = `${(depth + 1) * FLAME_ROW}px`;
    const onTimeline = toName(state.top.name);
    way.replaceChildren(onTimeline ? link('Show this frame on the timeline', onTimeline) : '');
    count.textContent = state.matches ? `${counted(frames.filter(([, name]) => state.matches(name)).length, 'frame')} found` : '';
    choices.forEach((choice, i) => choice.setAttribute('aria-pressed', weights[i] === state.weight));
  }

  const choices = weights.map((weight) => button(weight.label, () => update({ weight, top: root })));
  section('stacks', 'Stacks', 'Callers stand above what they call. Click a frame to zoom to it. The narrowest frames are only in stacks.folded.',
    card(null, element('div', { class: 'toolbar' }, choices, searchBox('Highlight frames', (text) => update({ matches: text.trim() && matcher(text) })), count, way),
      element('div', { class: 'flame-box' }, keepDrawn(graph, () => update({})))));
}
