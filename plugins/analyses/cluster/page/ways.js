// SPDX-License-Identifier: Apache-2.0
// The ways from the job's page into each rank's own report.

const RANKS = new Map(DATA.ranks.map((rank) => [rank.rank, rank]));
const nameRank = (rank) => (DATA.numbered ? `rank ${rank}` : RANKS.get(rank)?.capture ?? `capture ${rank}`);

// `view` is the part of the address after #. A rank that wrote no report has none.
const reportOf = (rank, view) => DATA.reports[rank] && `${DATA.reports[rank]}${view ? `#${view}` : ''}`;
const stepView = (step) => (step == null ? null : `timeline?step=${step}`);
const reportLink = (label, rank, view) => reportOf(rank, view) && element('a', { class: 'link', href: reportOf(rank, view) }, label);
const toReport = (rank, view) => reportOf(rank, view) && (() => address.leave(reportOf(rank, view)));

// The first rank of a list such as `4-7,12`.
const firstRank = (list) => Number.parseInt(list, 10);

const findingWays = {
  links({ id, evidence = {} }) {
    const sufferer = evidence.device_rank;
    const witness = DATA.ranks.find(({ capture }) => capture === evidence.least_affected)?.rank;
    const ranks = new Set([evidence.rank, firstRank(evidence.stage_ranks), sufferer ?? witness, evidence.last_rank].filter((rank) => reportOf(rank)));
    if (!ranks.size) ranks.add(DATA.ranks[0]?.rank);
    const marks = { from: null, to: null, mark: null, step: evidence.worst_step, rank: [...ranks][0] };
    return [
      [...ranks].slice(0, 2).map((rank) => reportLink(`Open the report of ${nameRank(rank)}`, rank)),
      evidence.start_ns != null && reportLink('Show on its timeline', sufferer, `timeline?finding=${encodeURIComponent(id)}`),
      evidence.worst_step != null && reportLink(`Its worst step, ${evidence.worst_step}`, evidence.rank, stepView(evidence.worst_step)),
      DATA.timeline && evidence.start_ns == null && link('Show on the job’s timeline', () => address.go('timeline', marks)),
    ];
  },
};
