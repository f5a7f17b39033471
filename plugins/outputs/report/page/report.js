// SPDX-License-Identifier: Apache-2.0
// A capture's report: the sections in order, for all devices or for one. The address has that one as `device`.

const explorer = SLICES && new Explorer();

const nameDevice = ({ id, rank, node }) => {
  const varies = (key) => DATA.devices.some((other) => other[key] !== DATA.devices[0][key]);
  return [varies('node') && node, varies('rank') && rank != null && `rank ${rank}`, `device ${id}`].filter(Boolean).join(', ');
};

// overview/devices.c describes these.
function readDevice({ steps, step_count: stepCount, steps_per_bar: stepsPerBar, gaps }) {
  const batches = new Map(DATA.steps.map(({ id, phase, requests, tokens }) => [id, { phase, requests, tokens }]));
  const name = (slice) => slice && SLICES.nameOf(slice);
  return {
    stepCount, stepsPerBar,
    steps: records(steps, 6, (id, start, length, compute, communication, copy) => ({
      ...batches.get(id), id, start_ns: start, duration_ns: length,
      compute_ns: compute, exposed_communication_ns: communication, exposed_copy_ns: copy, idle_ns: length - compute - communication - copy,
    })),
    gaps: records(gaps, 3, (start, length, next) => ({
      start_ns: start, end_ns: start + length, duration_ns: length, next_kernel: name(SLICES.all[next]), launcher: name(SLICES.all[next]?.origin?.operator),
    })),
  };
}

// What the sections show for a choice. The summary details the busiest device alone, so the `of` texts say whose figures follow.
function makeScope(chosen) {
  const device = chosen == null ? DATA.device : DATA.devices[chosen];
  const own = DATA.timeline?.devices?.[chosen];
  const isOneOfMany = DATA.devices?.length > 1;
  const isBusiest = chosen == null || chosen === BUSIEST;
  const { kernels, operators } = own ?? DATA.timeline ?? {};
  return {
    chosen, device, isBusiest, isOneOfMany, kernels, operators,
    name: device && nameDevice(device),
    ofAll: isOneOfMany && 'All devices together.',
    ofCosts: isOneOfMany && !own && 'All devices together.',
    ofBusiest: isOneOfMany && chosen == null && `It is the busiest of ${DATA.devices.length}; choose another at the top.`,
    ...(isBusiest ? { steps: DATA.steps, stepCount: DATA.step_count, stepsPerBar: DATA.steps_per_bar } : own ? readDevice(own) : { steps: [] }),
  };
}

function findings({ chosen, name }) {
  const shown = DATA.findings?.filter((finding) => chosen == null || (deviceOf(finding) ?? chosen) === chosen);
  const others = DATA.findings?.length - shown?.length;
  const rest = others > 0 && element('p', { class: 'note rest' }, `Other devices have ${counted(others, 'finding')}. `, link('Show all devices', () => address.go('findings', { device: null })));
  if (shown?.length || (shown && DATA.idle && !rest)) return fill(findingsSection(shown, findingWays), {}, [rest]);
  const reason = rest ? `None on ${name}.` : DATA.device ? 'The analyses did not run.' : 'None. The capture holds no work on a device, so most analyses had nothing to judge.';
  section('findings', 'Findings', null, card(null, note(reason)), rest);
}

function addSections(scope) {
  clearSections();
  findings(scope);
  timeSection(scope);
  stepsSection(scope);
  explorer?.addSection(tracksOf(scope.chosen), scope.steps);
  for (const add of [kernelsSection, operatorsSection, modulesSection, idleSection, communicationSection, inputSection, memorySection]) add(scope);
  flameSection(DATA.flame);
  tablesSection();
  healthSection(DATA.health, DATA.not_analysed);
}

const chooser = document.getElementById('device');
if (DATA.devices?.length > 1) {
  const option = (device, place) => element('option', { value: place }, nameDevice(device).replace(/^[rd]/, (letter) => letter.toUpperCase()));
  chooser.hidden = false;
  fill(chooser, { onchange: () => address.go(null, { device: chooser.value, slice: null }) }, [element('option', { value: '' }, 'All devices'), DATA.devices.map(option)]);
}

let shownDevice;
address.watch(() => {
  if (SLICES) resolveAddress();
  const place = address.number('device');
  const chosen = !chooser.hidden && DATA.devices[place] ? place : null;
  chooser.value = chosen ?? '';
  if (chosen !== shownDevice) addSections(makeScope((shownDevice = chosen)));
  explorer?.restore();
});

setFacts(
  DATA.device?.name,
  DATA.devices?.length > 1 && counted(DATA.devices.length, 'device'),
  DATA.rank != null && `Rank ${DATA.rank}${DATA.world_size ? ` of ${DATA.world_size}` : ''}`,
  DATA.step_count > 0 && counted(DATA.step_count, DATA.steps_from === 'inferred' ? 'inferred step' : 'step'),
  DATA.timeline && `${formatTime(DATA.timeline.span)} recorded`,
  DATA.health?.length > 0 && `${counted(DATA.health.length, 'note')} under Health`,
  DATA.lists_cut && 'Some lists are cut short',
);
address.open();
