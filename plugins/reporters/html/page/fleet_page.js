// The page of a fleet: which nodes are not ok, which of their devices, and why.
import {el, fill, folded, masthead, section} from './dom.js';
import {counted, countText, isNumber, joined, metricText, tickText} from './format.js';
import {heatMapSection} from './heat_map.js';
import {gravityOf, lowestRatio, nodeBadge} from './nodes.js';
import {byMedium} from './print.js';
import {aside, message, prose} from './prose.js';
import {Table} from './table.js';
import {findings, verdictBox} from './verdict.js';

/** The rows of a print share this many, but each has at least its worst. */
const FINDINGS_ON_PAPER = 1000;

function fleetVerdict({passed, counts, hostlist, notes}, nodes) {
  const troubled = nodes.filter((node) => node.verdict !== 'ok').length;
  const all = counted(nodes.length, 'node');
  let headline = passed ? `Passed on ${all}` : `Failed, with no finding on ${all}`;
  if (troubled > 0) {
    headline = `${countText(troubled)} of ${all} ${troubled === 1 ? 'is' : 'are'} not ok`;
  }
  const passingTone = notes.length > 0 ? 'warn' : 'good';
  return verdictBox(passed ? passingTone : 'bad', headline,
    el('p.counts', {}, Object.entries(counts).filter(([, count]) => count > 0)
      .map(([verdict, count]) => nodeBadge(verdict, `${countText(count)} ${verdict}`))),
    hostlist && el('pre.hosts', {tabindex: 0, role: 'region', 'aria-label': 'Host list',
      focus: ({target}) => getSelection().selectAllChildren(target)}, hostlist),
    findings('Notes', notes, prose, {step: 10}));
}

/** `mostOnPaper` gives the number of findings to print. */
function evidenceOf({count, findings: all, rest}, mostOnPaper) {
  const lines = ({id, reason}) => el('div', {}, id && el('p', {}, id), message(reason));
  const more = (shown) => `${countText(count - shown)} more`;
  const forScreen = () => el('div', {}, lines(all[0]), all.length === 1 ? aside(rest)
    : folded(more(1), () => [all.slice(1).map(lines), aside(rest)]));
  const forPaper = (most) => el('div.evidence', {}, all.slice(0, most).map(lines),
    aside(all.length > most ? `and ${more(most)}` : rest));
  return byMedium(forScreen, () => forPaper(mostOnPaper()));
}

function suspectsSection(nodes) {
  const rows = nodes.flatMap((node) => node.suspects.map((each) =>
    ({...each, node: node.name, ratio: lowestRatio(node, each.device)})));
  rows.sort((a, b) => gravityOf(b.verdict) - gravityOf(a.verdict) || a.ratio - b.ratio);
  if (rows.length === 0) return null;
  const table = new Table({
    name: 'findings',
    rows,
    columns: [
      {title: 'Node', key: (row) => row.node},
      {title: 'Device', key: (row) => row.device, cell: (row) =>
        [joined([row.device, row.model]), aside(row.uuid), aside(row.pci)]},
      {title: 'Verdict', key: (row) => row.verdict, cell: (row) => nodeBadge(row.verdict)},
      {title: 'Evidence', key: (row) => row.findings[0].id,
        cell: (row) => evidenceOf(row, () => Math.ceil(FINDINGS_ON_PAPER / table.passed.length))},
      {title: 'Findings', isNumeric: true, key: (row) => row.count,
        cell: (row) => countText(row.count)}],
    pageSize: 25,
    hiddenText: (row) => row.findings.map(({id, reason}) => [id, reason]),
    facet: {title: 'verdict', of: (row) => row.verdict},
  });
  return section('findings', 'Findings',
    'A row for each device at fault, and for a node where the fault is of no one device. The ' +
    'worst come first.',
    table.parts);
}

const groupColumns = () => [
  {title: 'Case', key: (each) => each.id},
  {title: 'Median', isNumeric: true, key: (each) => each.median,
    cell: (each) => metricText(each.median, each.metric)},
  {title: 'Spread', isNumeric: true, key: (each) => each.spread,
    cell: ({spread}) => isNumber(spread) && `${(100 * spread).toFixed(1)}%`},
  {title: 'Devices', isNumeric: true, key: (each) => each.devices,
    cell: (each) => countText(each.devices)}];

function groupsSection(groups) {
  const groupTable = ({name, backend, devices, cases}) => [
    el('h3', {}, joined([name, backend, counted(devices, 'device')])),
    new Table({name: `cases of ${name} on ${backend}`, rows: cases, hasFilter: cases.length > 10,
      columns: groupColumns()}).parts];
  return groups.length > 0 && section('groups', 'Like devices',
    'The spread is a robust standard deviation, in percent of the median.', groups.map(groupTable));
}

export function showFleet(main, fleet, nodes) {
  const sections = [suspectsSection(nodes), heatMapSection(fleet, nodes),
    groupsSection(fleet.groups)].filter(Boolean);
  const devices = nodes.reduce((sum, node) => sum + node.devices.length, 0);
  const terms = joined([counted(nodes.length, 'node'), counted(devices, 'device'),
    `tolerance ${tickText(100 * fleet.tolerance)}%`,
    fleet.baseline && `baseline ${fleet.baseline}`]);
  fill(main, masthead('assay fleet', fleet.suite || 'fleet', [terms], sections),
    fleetVerdict(fleet, nodes), sections);
}
