// SPDX-License-Identifier: Apache-2.0
// Device time by the model's modules, as a tree, and by the user's annotations.

const OPEN_ROWS = 18;

// Joins the passes of each module. The longest come first.
function buildModules(rows) {
  const byPath = new Map();
  const obtain = (path) => {
    if (!byPath.has(path)) {
      const cut = path.lastIndexOf('/');
      const parent = cut > 0 ? obtain(path.slice(0, cut)) : null;
      byPath.set(path, { path, name: path.slice(cut + 1), parent, depth: parent ? parent.depth + 1 : 0, children: 0, total: 0, own: 0 });
      if (parent) parent.children++;
    }
    return byPath.get(path);
  };
  for (const row of rows) {
    const module = obtain(row.path ?? '');
    module[row.pass] = row.total_duration_ns || null;
    module.recomputed ||= row.recomputed_total_duration_ns || null;
    module.calls = Math.max(module.calls ?? 0, row.calls);
    module.total += row.total_duration_ns + (row.recomputed_total_duration_ns ?? 0);
    module.own += row.self_duration_ns + (row.recomputed_self_duration_ns ?? 0);
    module.example ??= row.longest_start_ns;
  }
  return [...byPath.values()].sort((a, b) => b.total - a.total);
}

function moduleTree(rows) {
  const modules = buildModules(rows);
  const roots = modules.filter(({ parent }) => !parent);
  // It opens the way to the longest, as far as a first look can take in.
  let length = roots.length;
  for (const module of modules) {
    module.isOpen = (!module.parent || module.parent.isOpen) && module.total >= modules[0].total / 10 && (length + module.children <= OPEN_ROWS || module === modules[0]);
    if (module.isOpen) length += module.children;
  }

  function arrange(ordered) {
    const children = new Map([null, ...ordered].map((parent) => [parent, []]));
    for (const module of ordered) children.get(module.parent).push(module);
    const below = (parent) => children.get(parent).flatMap((module) => [module, ...(module.isOpen ? below(module) : [])]);
    return below(null);
  }

  function render(module, { refresh, isFiltered }) {
    if (isFiltered) return module.path;
    const onclick = (event) => {
      const { rowIndex, parentNode: body } = event.target.closest('tr');
      module.isOpen = !module.isOpen;
      refresh();
      body.rows[rowIndex - 1].querySelector('button').focus();
    };
    return element('span', { class: 'branch', style: `margin-left: ${Math.min(module.depth, 16) * 14}px` },
      module.children > 0 && button(module.isOpen ? '▾' : '▸', onclick, { 'aria-expanded': module.isOpen, 'aria-label': `The modules in ${module.name}` }), module.name);
  }

  const lead = (module) => toWork(module.example) || toName(`nn.Module: ${module.name}`);
  return table(modules, [
    { ...nameColumn('Module', 'path'), render }, countColumn('Calls', 'calls'), timeColumn('Total', 'total'), shareColumn('total', sum(roots, (root) => root.total)),
    timeColumn('Forward', 'forward'), timeColumn('Backward', 'backward'), timeColumn('Recomputed', 'recomputed'), timeColumn('Own', 'own'),
  ], { first: 60, sorted: 'Total', filter: 'Filter modules', key: 'modules', lead: SLICES && lead, arrange });
}

function modulesSection(scope) {
  const [modules, annotations] = ['module_stats', 'annotation_stats'].map(takeTable);
  if (!modules.length && !annotations.length) return;
  section('modules', modules.length ? 'Modules' : 'Annotations', sentences('Device time, by where in the program it was launched.', scope.ofAll),
    modules.length > 0 && card(null, moduleTree(modules), cutNote(modules, 'module_stats.csv')),
    tableCard(modules.length > 0 && 'Annotations', annotations, [
      nameColumn('Annotation'), countColumn('Calls', 'calls'), timeColumn('Total', 'total_duration_ns'), timeColumn('Own', 'self_duration_ns'),
    ], { first: 5, key: 'modules.annotations', lead: (row) => toName(row.name) }));
}
