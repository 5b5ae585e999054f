// Which knobs matter: their effects in order, and the candidates' times by each knob's value.
import {countAxis, fittedAxis} from './axes.js';
import {showCase} from './case_dialog.js';
import {contestId, hasTime, tipOf} from './cases.js';
import {figure, gallery} from './charts.js';
import {section} from './dom.js';
import {isNumber, joined, tickText, timesText, timeText, valueText} from './format.js';
import {distinct, greatest, groupsOf, least} from './lists.js';
import {look} from './palette.js';
import {Table} from './table.js';

const screenedTime = (each) => hasTime(each) ? each.time : each.unchecked_ns;
const valuesOfKnob = (cases, knob) => distinct(cases.map((each) => each.knobs[knob]))
  .filter((value) => value !== undefined);

/** The names of the knobs that have several values among the cases. */
export const varyingKnobs = (cases) => distinct(cases.flatMap((each) => Object.keys(each.knobs)))
  .filter((knob) => valuesOfKnob(cases, knob).length > 1);

/** `candidates` are those of one solution of one problem, the best first. */
function knobFigure(knob, candidates) {
  const [best] = candidates;
  const values = valuesOfKnob(candidates, knob)
    .sort((a, b) => isNumber(a) && isNumber(b) ? a - b : String(a).localeCompare(String(b)));
  const times = candidates.map(screenedTime);
  const dataset = (label, slot, pointRadius, isWanted) => ({
    label, ...look(slot), pointRadius,
    data: candidates.filter(isWanted).map((each) => ({
      x: values.indexOf(each.knobs[knob]) + 1, y: screenedTime(each),
      tip: () => tipOf(each), choose: () => showCase(each, candidates)}))});
  return figure(knob, joined([contestId(best), best.solution]), () => {
    const x = countAxis(knob, 0, values.length + 1);
    Object.assign(x.ticks, {callback: (place) => valueText(values[place - 1]), maxTicksLimit: 18});
    return {
      datasets: [
        dataset('best', 1, 7, (each) => each === best && hasTime(each)),
        dataset('other candidates', 0, 2.5, (each) => each !== best && hasTime(each)),
        dataset('dropped unchecked', 2, 2, (each) => !hasTime(each)),
      ].filter(({data}) => data.length > 0),
      x,
      y: fittedAxis('time', (ns) => timeText(ns, tickText), least(times), greatest(times)),
    };
  });
}

export function knobsSection({tuning}, cases) {
  if (!tuning) return null;
  const effects = tuning.problems.flatMap(({id, effects: own = []}) =>
    own.map((effect) => ({id, ...effect})));
  const ratios = new Map(effects.map(({id, solution, knob, ratio}) =>
    [joined([id, solution, knob]), ratio]));
  const searches = groupsOf(cases.filter((each) => isNumber(screenedTime(each))),
    (each) => joined([contestId(each), each.solution]));
  const figures = searches.flatMap((candidates) => {
    const ratioOf = (knob) =>
      ratios.get(joined([contestId(candidates[0]), candidates[0].solution, knob])) || 1;
    return varyingKnobs(candidates).sort((a, b) => ratioOf(b) - ratioOf(a))
      .map((knob) => () => knobFigure(knob, candidates));
  });
  const table = effects.length > 0 && new Table({
    name: 'effects',
    rows: effects,
    columns: [
      {title: 'Problem', key: (effect) => effect.id},
      {title: 'Solution', key: (effect) => effect.solution},
      {title: 'Knob', key: (effect) => effect.knob},
      {title: 'Best value', key: (effect) => valueText(effect.best)},
      {title: 'Effect', isNumeric: true, key: (effect) => effect.ratio,
        cell: (effect) => timesText(effect.ratio)},
    ],
    hasFilter: effects.length > 10,
  });
  return figures.length > 0 && section('knobs', 'Knobs',
    `A knob’s effect is the ${tuning.objective || 'time'} with the worst of its tried values ` +
    'over that with the best, with the other knobs held equal. It is fitted to the candidates.',
    table && table.parts, gallery(figures));
}

/** After `tune --across problems`: the one setting, and what it costs each problem. */
export function commonSection({tuning}, cases) {
  if (!tuning || !tuning.common) return null;
  const labels = new Map(cases.map((each) => [each.id, each.label]));
  const table = new Table({
    name: 'common setting',
    rows: tuning.common.flatMap((common) => common.problems.length > 0
      ? common.problems.map((cost) => ({...common, ...cost, mean: common.ratio}))
      : [{...common, problem: common.workload}]),
    columns: [
      {title: 'Problem', key: (row) => joined([row.problem, row.device, row.settings])},
      {title: 'Setting', key: (row) => labels.get(row.id) || 'none serves every problem'},
      {title: 'Over its winner', isNumeric: true, key: (row) => row.ratio,
        cell: (row) => timesText(row.ratio)},
      {title: 'Geometric mean', isNumeric: true, key: (row) => row.mean,
        cell: (row) => timesText(row.mean)},
    ],
  });
  return section('common', 'Best across problems',
    `The one setting that takes the least ${tuning.objective || 'time'} over all of a workload’s ` +
    'problems.', table.parts);
}
