// What a search found: each problem's winner, and how far behind the other candidates are.
import {countAxis, fittedAxis} from './axes.js';
import {showCase} from './case_dialog.js';
import {contestId, hasTime, ratioText, settingsText, tipOf, worstFirst} from './cases.js';
import {figure, gallery} from './charts.js';
import {section} from './dom.js';
import {counted, countText, joined, tickText, timeText} from './format.js';
import {greatest, groupsOf, least} from './lists.js';
import {look} from './palette.js';
import {briefMessage} from './prose.js';
import {Table} from './table.js';

function candidatesFigure(ranked) {
  const [winner] = ranked;
  const times = ranked.map((each) => each.time);
  const points = ranked.map((each, index) => ({
    x: index + 1, y: each.time, tip: () => tipOf(each), choose: () => showCase(each, ranked)}));
  const dataset = (label, slot, pointRadius, isWanted) => ({
    label, ...look(slot), pointRadius, data: points.filter((_, index) => isWanted(ranked[index]))});
  return figure(winner.problem, joined([winner.run, winner.place, settingsText(winner)]), () => ({
    datasets: [
      dataset('winner', 1, 7, (each) => each.standing === 'fastest'),
      dataset('tied for fastest', 1, 7, (each) => each.standing === 'tied'),
      dataset('finalist', 2, 4, (each) => each.standing === 'behind'),
      dataset('dropped after a few samples', 0, 2.5, (each) => each.tuning === 'screened'),
    ].filter(({data}) => data.length > 0),
    x: countAxis('rank', 0, ranked.length + 1),
    y: fittedAxis('time', (ns) => timeText(ns, tickText), least(times), greatest(times)),
  }));
}

/** The candidates of a problem that has no winner, with the gravest fault first. */
function losersOf({id}, cases) {
  return worstFirst(cases.filter((each) => contestId(each) === id));
}

export function tuningSection({tuning, replayed}, cases) {
  if (!tuning) return null;
  const contests = groupsOf(cases.filter(hasTime), (each) => each.contest);
  const byWinner = new Map(contests.map((ranked) => [ranked[0].id, ranked]));
  const losers = new Map(tuning.problems.filter((problem) => !problem.winner)
    .map((problem) => [problem, losersOf(problem, cases)]));
  const reasonOf = ([worst] = []) => worst &&
    [`${worst.label}: ${worst.status}: `, briefMessage(worst.message)];
  const rankedOf = (problem) => byWinner.get(problem.winner) || [{}];
  const runnerUpOf = (problem) => rankedOf(problem)[1] || {metrics: {}};
  const winnerOf = (problem) => {
    const ties = rankedOf(problem).filter((each) => each.standing === 'tied').length - 1;
    const label = rankedOf(problem)[0].label || problem.winner || 'none';
    return ties > 0 ? `${label}, tied with ${counted(ties, 'other')}` : label;
  };
  const table = new Table({
    name: 'winners',
    rows: tuning.problems,
    columns: [
      {title: 'Problem', key: (problem) => problem.id},
      {title: 'Winner', key: winnerOf},
      {title: 'Median', isNumeric: true, key: (problem) => rankedOf(problem)[0].time,
        cell: (problem) => timeText(rankedOf(problem)[0].time)},
      {title: 'Runner-up’s time', isNumeric: true,
        key: (problem) => runnerUpOf(problem).metrics.vs_fastest,
        cell: (problem) => ratioText(runnerUpOf(problem), 'vs_fastest')},
      {title: 'Tried', isNumeric: true, key: (problem) => problem.tried,
        cell: (problem) => `${countText(problem.tried)} of ${countText(problem.candidates)}`},
    ],
    hasFilter: tuning.problems.length > 10,
    noteOf: (problem) => reasonOf(losers.get(problem)),
    choose: (problem) => {
      const among = byWinner.get(problem.winner) || losers.get(problem) || [];
      if (among.length > 0) showCase(among[0], among);
    },
  });
  const budget = tuning.budget ? `a budget of ${tuning.budget} and ` : '';
  const aim = tuning.objective === 'energy' ? 'The least energy wins. ' : '';
  const source = replayed ? `Replayed from ${replayed}: nothing was measured. ` : '';
  return section('tuning', 'Tuning',
    source + aim +
    `Searched with ${budget}the seed ${tuning.seed}. Finalists were measured in full. The others ` +
    'have only a few samples, so their times are rough, and the charts further down leave them ' +
    'out.',
    table.parts, gallery(contests.map((ranked) => () => candidatesFigure(ranked))));
}
