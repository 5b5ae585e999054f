// The table of a run's cases.
import {showCase} from './case_dialog.js';
import {accuracyText, efficiencyOf, efficiencyText, fullName, hasTime, ratioText, settingsText,
  standingText, statusTone} from './cases.js';
import {badge, el, section} from './dom.js';
import {joined, marginText, numberText, timeText, valueText} from './format.js';
import {varyingKnobs} from './knobs.js';
import {briefMessage} from './prose.js';
import {Table} from './table.js';

const numeric = (title, key, cell) => ({title, key, cell, isNumeric: true});
const metricColumn = (title, name) =>
  numeric(title, (each) => each.metrics[name], (each) => numberText(each.metrics[name]));

const marginOf = ({time, time_ns: {ci_low: low, ci_high: high}}) =>
  low && high ? Math.max(time - low, high - time) / time : null;

function statusCell(each) {
  const doubt = joined([
    each.tuning === 'screened' ? 'screened' : hasTime(each) && each.converged === false && 'capped',
    hasTime(each) && each.validation.verdict !== 'passed' && 'unchecked',
    each.warnings.length > 0 && 'warning']);
  return [badge(statusTone(each.status), each.status), ' ',
    doubt && el('span.doubt', {}, doubt)];
}

/** Why a case with a time did not pass, and what accuracy it gave up for that time. */
function caseNote(each) {
  const lines = [each.status !== 'ok' && briefMessage(each.message), accuracyText(each)]
    .filter(Boolean);
  return hasTime(each) && lines.length > 0 && lines.map((line) => el('p', {}, line));
}

const knobColumn = (knob) => ({title: knob, key: (each) => each.knobs[knob],
  cell: (each) => el('span.whole', {}, valueText(each.knobs[knob])), isUnsearched: true});

function caseColumns(knobs) {
  return [
    {title: 'Problem', key: (each) => each.problem + settingsText(each)},
    {title: 'Run', key: (each) => each.run},
    {title: 'Device', key: (each) => each.place, cell: (each) => el('span.whole', {}, each.place)},
    {title: 'Solution', key: (each) => each.label},
    ...knobs.map(knobColumn),
    {title: 'Status', key: (each) => each.status, cell: statusCell},
    numeric('Median', (each) => each.time, (each) => timeText(each.time)),
    numeric('95% CI', marginOf,
      ({time, time_ns: {ci_low: low, ci_high: high}}) => marginText(time, low, high)),
    metricColumn('GFLOP/s', 'gflops'),
    metricColumn('GB/s', 'gbps'),
    numeric('Of peak', efficiencyOf, efficiencyText),
    numeric('vs fastest', (each) => each.metrics.vs_fastest, standingText),
    numeric('Speed-up', (each) => each.metrics.speedup,
      (each) => each.baseline === each.id ? 'baseline' : ratioText(each, 'speedup')),
  ];
}

export function casesSection(run, cases) {
  const isUsed = ({title, key, cell = key}) => title === 'Median' || cases.some(cell);
  const table = new Table({
    name: 'cases',
    rows: cases,
    columns: caseColumns(run.tuning ? varyingKnobs(cases) : []).filter(isUsed),
    hiddenText: (each) => [fullName(each), each.message, each.tuning, each.warnings],
    facet: {title: 'status', of: (each) => each.status},
    insteadOf: (each) => !hasTime(each) && briefMessage(each.message),
    noteOf: caseNote,
    choose: showCase,
  });
  return cases.length > 0 && section('cases', 'Cases',
    'Choose a row to see its samples, or a heading to sort. A case is “capped” if it reached ' +
    'max_time or max_iterations before its time settled. Cases are “tied” if their rounds ' +
    'cannot tell them apart.', table.parts);
}
