// The page of a history.
import {fittedAxis, linearAxis} from './axes.js';
import {CHARTS_ON_PAPER, discardCharts, figure} from './charts.js';
import {guide} from './datasets.js';
import {badge, el, fill, firstItems, masthead, section} from './dom.js';
import {changeText, counted, countText, dateText, joined, shareText, tickText, timeText}
  from './format.js';
import {distinct, greatest, least} from './lists.js';
import {colour, look} from './palette.js';
import {byMedium} from './print.js';
import {aside, briefMessage, message, prose} from './prose.js';
import {Table} from './table.js';
import {findings, verdictBox} from './verdict.js';

const TREND_TONES = new Map([['broken', 'bad'], ['slower', 'bad'], ['unsure', 'warn'],
  ['drifting', 'warn'], ['missing', 'warn'], ['new', 'warn'], ['faster', 'good']]);
const HISTORIES_IN_A_PAGE = 12;

const trendBadge = (verdict, text = verdict) => badge(TREND_TONES.get(verdict) || 'quiet', text);
const runText = ({path, started, commit}) =>
  joined([path, dateText(started), commit && `commit ${commit}`]);

function stepText(step, runs) {
  const [before, after] = [runs[step.last_before], runs[step.first_after]];
  const changes = step.changes.map((each) => `${each.what}: ${each.before} → ${each.after}`);
  return [
    `${changeText(step.ratio) || 'Broke'} at ${runText(runs[step.run])}`,
    step.holds ? '' : ', since undone',
    step.first_after > step.last_before + 1 ? `; between ${before.path} and ${after.path}` : '',
    step.machine_ratio ? `. The machine’s reference kernel: ${changeText(step.machine_ratio)}` : '',
    changes.length > 0 ? `. With it: ${changes.join('; ')}.`
      : '. Nothing that assay records changed with it.'].join('');
}

/** Runs are evenly spaced, so that those of one busy day stay apart. */
function runAxis(places, runs) {
  const day = (place) => runs[places[place]].started.slice(0, 10);
  const isOneDay = day(0) === day(places.length - 1);
  const text = (place) => {
    if (places[place] === undefined) return '';
    return isOneDay ? runs[places[place]].started.slice(11, 16) : day(place);
  };
  const axis = linearAxis('runs, by start (UTC)', text, {min: -0.5, max: places.length - 0.5});
  Object.assign(axis.ticks, {precision: 0, includeBounds: false, maxTicksLimit: 6});
  axis.grid.display = false;
  return axis;
}

function historyChart(each, runs) {
  const places = [...each.runs, ...each.failed_runs].sort((a, b) => a - b);
  const xOf = new Map(places.map((run, place) => [run, place]));
  const all = [...each.times_ns, ...each.adjusted_ns];
  const [low, high] = [least(all), greatest(all)];
  const radius = places.length > 150 ? 1.25 : 2.5;
  const dots = (label, slot, pairs, text = timeText) => pairs.length > 0 && {
    label, ...look(slot), pointRadius: radius, order: 2,
    data: pairs.map(([run, y]) => ({x: xOf.get(run), y, tip: () => [text(y), runText(runs[run])]})),
  };
  const paired = (times) => times.map((time, index) => [each.runs[index], time]);
  const level = paired(each.levels_ns).map(([run, time]) => [xOf.get(run), time]);
  const marks = each.steps.map(({run}) => xOf.get(run) - 0.5)
    .flatMap((x) => [[x, low], [x, high], null]);
  const y = fittedAxis('time', (ns) => timeText(ns, tickText), low, high);
  // At least 10% high, so that noise looks like noise.
  Object.assign(y, {suggestedMin: 0.475 * (low + high), suggestedMax: 0.525 * (low + high)});
  return {
    datasets: [
      dots('median', 0, paired(each.times_ns)),
      dots('at the machine’s usual speed', 2, paired(each.adjusted_ns)),
      dots('failed, with no time', 1, each.failed_runs.map((run) => [run, high]), () => 'failed'),
      level.length > 0 && guide(level, colour('series-6'), {label: 'level'}),
      marks.length > 0 && guide(marks, colour('bad'), {label: 'step', borderDash: [4, 4]}),
    ].filter(Boolean),
    x: runAxis(places, runs),
    y,
  };
}

const historyFigure = (each, runs) =>
  figure(each.id, joined([each.verdict, each.suite, each.machine, each.device, each.uuid]),
    () => historyChart(each, runs), {height: 240});

function historyColumns(cases) {
  const numeric = (title, key, text) =>
    ({title, isNumeric: true, key, cell: (each) => text(key(each))});
  return [
    {title: 'Case', key: (each) => each.id},
    ...distinct(cases.map((each) => each.suite)).length > 1
      ? [{title: 'Suite', key: (each) => each.suite}] : [],
    {title: 'Device', key: (each) => joined([each.machine, each.device])},
    {title: 'Verdict', key: (each) => each.verdict, cell: (each) => trendBadge(each.verdict)},
    numeric('Runs', (each) => each.runs.length, countText),
    numeric('Newest', (each) => each.time_ns, timeText),
    numeric('Overall', (each) => each.ratio, changeText),
    numeric('Drift', (each) => each.drift, changeText),
    numeric('Noise', (each) => each.noise, shareText),
  ];
}

function historySection(cases, runs) {
  const drawable = (rows) => rows.filter((each) => each.runs.length > 0);
  const charts = byMedium(() => el('div.gallery', {}), () => firstItems('div.gallery',
    drawable(table.passed), CHARTS_ON_PAPER, (each) => historyFigure(each, runs)));
  const table = new Table({
    name: 'cases',
    rows: cases,
    columns: historyColumns(cases),
    pageSize: HISTORIES_IN_A_PAGE,
    hiddenText: (each) => each.uuid,
    noteOf: (each) => (each.message || each.steps.length > 0) &&
      [briefMessage(each.message), each.steps.map((step) => aside(stepText(step, runs)))],
    facet: {title: 'verdict', of: (each) => each.verdict},
    onPage: (page) => {
      discardCharts(charts);
      fill(charts, drawable(page).map((each) => historyFigure(each, runs)));
    },
  });
  return section('cases', 'Cases', 'Changes are of the time, so a plus is slower.',
    table.controls, charts, table.sheet);
}

function historyVerdict({outcome, counts, warnings, notes, runs}, cases) {
  const failing = cases.filter((each) => each.fails);
  const open = cases.filter((each) => !each.fails && !['steady', 'faster'].includes(each.verdict));
  const all = counted(cases.length, 'case');
  const [tone, headline] = {
    failed: ['bad', `Failed on ${countText(failing.length)} of ${all}`],
    inconclusive: ['warn', 'Inconclusive: these runs cannot tell'],
    passed: open.length > 0 ? ['warn', `Passed, but see ${countText(open.length)} of ${all}`]
      : ['good', `Passed on ${all}`],
  }[outcome];
  const finding = (each) => [trendBadge(each.verdict), ` ${joined([each.id, each.machine])}`,
    message(each.message),
    each.steps.filter((step) => step.holds).map((step) => aside(stepText(step, runs)))];
  return verdictBox(tone, headline,
    el('p.counts', {}, Object.entries(counts).map(([name, count]) =>
      count > 0 && trendBadge(name, `${countText(count)} ${name}`))),
    findings('What failed, worst first', failing, finding),
    findings('What else to look at', open, finding),
    findings('Warnings', warnings, prose),
    findings('Notes', notes, prose, {step: Infinity}));
}

export function showHistory(main, head, cases) {
  const {runs, threshold, fail_on: failOn} = head;
  const sections = [historySection(cases, runs)];
  const machines = distinct(runs.map((run) => run.machine));
  const lines = [
    joined([counted(runs.length, 'run'),
      machines.length === 1 ? machines[0] : counted(machines.length, 'machine'),
      `${dateText(runs[0].started)} to ${dateText(runs[runs.length - 1].started)}`]),
    `threshold ${tickText(100 * threshold)}% · fails on ${failOn.join(', ') || 'nothing'}`];
  const title = distinct(runs.map((run) => run.suite)).join(', ');
  fill(main, masthead('assay history', title, lines, sections), historyVerdict(head, cases),
    sections);
}
