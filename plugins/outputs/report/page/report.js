// SPDX-License-Identifier: Apache-2.0
// A capture's report: the sections in order, for all devices or for one. The address has that one as `device`.

const explorer = SLICES && new Explorer();

const nameDevice = ({ id, rank, node }) => {
  const varies = (key) => DATA.devices.some((other) => other[key] !== DATA.devices[0][key]);
  return [varies('node') && node, varies('rank') && rank != null && `rank ${rank}`, `device ${id}`].filter(Boolean).join(', ');
};

// What the sections show for a choice. Without one, `details` are those of the busiest device. The `of` texts say whose figures follow.
function makeScope(chosen) {
  const device = chosen == null ? DATA.device : DATA.devices[chosen];
  const own = DATA.timeline?.devices?.[chosen];
  const isOneOfMany = DATA.devices?.length > 1;
  const isBusiest = chosen == null || chosen === BUSIEST;
  const details = isBusiest ? DATA : DATA.device_details?.find(({ id, rank, node }) => findDevice(id, rank, node) === chosen) ?? { steps: [], isMissing: true };
  const { kernels, operators } = own ?? DATA.timeline ?? {};
  return {
    chosen, device, details, isBusiest, isOneOfMany, kernels, operators,
    name: device && nameDevice(device),
    ofAll: isOneOfMany && 'All devices together.',
    ofCosts: isOneOfMany && !own && 'All devices together.',
    ofBusiest: isOneOfMany && chosen == null && `It is the busiest of ${DATA.devices.length}; choose another at the top.`,
    ofDevice: isOneOfMany && device && `Of ${nameDevice(device)}${isBusiest ? ', the busiest' : ''}.`,
  };
}

function findings({ chosen, name }) {
  const shown = DATA.findings?.filter((finding) => chosen == null || finding.evidence?.device == null || deviceOf(finding) === chosen);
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
  explorer?.addSection(tracksOf(scope.chosen), scope.details.steps);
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
  DATA.rank != null && DATA.world_size !== 1 && `Rank ${DATA.rank}${DATA.world_size ? ` of ${DATA.world_size}` : ''}`,
  DATA.step_count > 0 && counted(DATA.step_count, DATA.steps_from === 'inferred' ? 'inferred step' : 'step'),
  DATA.timeline && `${formatTime(DATA.timeline.span)} recorded`,
  DATA.health?.length > 0 && `${counted(DATA.health.length, 'note')} under Health`,
  DATA.lists_cut && 'Some lists are cut short',
);
address.open();
