// Nodes by cases. It is a table with a page of rows at a time, so its cost is that of one page.
import {el, fill, section} from './dom.js';
import {joined, shortened, tickText} from './format.js';
import {distinct} from './lists.js';
import {fleetCases, gravityOf, nodeBadge, reasonIn, showingsIn, worstOf} from './nodes.js';
import {briefMessage} from './prose.js';
import {Table} from './table.js';

const NODES_IN_A_PAGE = 64;
/** Each shade but the last, with where it ends: in tolerances from the median. */
const SHADES = [['far-below', -2], ['below', -1], ['just-below', -0.5], ['level', 0.5],
  ['just-above', 1]];
const ARROWS = new Map([['ArrowLeft', [0, -1]], ['ArrowRight', [0, 1]], ['ArrowUp', [-1, 0]],
  ['ArrowDown', [1, 0]]]);

const shadeEnd = (tolerances, tolerance) => Math.round(1e6 * (1 + tolerances * tolerance)) / 1e4;
const percentText = (percent) => percent === null ? 'no ratio' : `${percent.toFixed(1)}%`;

function shadeOf(percent, tolerance) {
  const shade = SHADES.find(([, end]) => percent < shadeEnd(end, tolerance));
  return shade ? shade[0] : 'above';
}

/** Its class and its text. Each state but a plain shade has a sign as well as a colour. */
function heatLook(node, {percent, verdict}, tolerance) {
  if (verdict === 'failed') return ['failed', '✕'];
  if (percent === null) {
    if (verdict) return ['blank.found', '!'];
    return node.verdict === 'missing' ? ['missing', ''] : ['blank', '·'];
  }
  const shade = shadeOf(percent, tolerance);
  const figure = percent < 1000 ? String(Math.floor(percent)) : '≫';
  if (verdict) return [`${shade}.found`, figure];
  return [shade, ['far-below', 'below', 'above'].includes(shade) ? figure : ''];
}

function heatKey(tolerance) {
  const ends = SHADES.map(([, end]) => tickText(Math.max(shadeEnd(end, tolerance), 0)));
  const entry = (look, sign, text) => el('span', {}, el(`span.heat.${look}`, {}, sign), text);
  return el('p.key', {},
    SHADES.map(([shade], index) =>
      entry(shade, '', index === 0 ? `under ${ends[0]}%` : `${ends[index - 1]}–${ends[index]}%`)),
    entry('above', '', `from ${ends[ends.length - 1]}%`),
    entry('level.found', '', 'has a finding'), entry('failed', '✕', 'failed'),
    entry('missing', '', 'node missing'), entry('blank', '·', 'no rate, or no median'));
}

function deviceLines(node, each) {
  const showings = showingsIn(node, each);
  if (showings.length === 0) {
    const missing = node.suspects.find(({verdict}) => verdict === 'missing');
    return el('p.muted', {}, !missing ? 'None of its devices has this case.'
      : ['The node is missing: ', briefMessage(missing.findings[0].reason)]);
  }
  return el('div.devices', {}, showings.map(({device, percent, verdict}) => [
    el('span', {}, device.id),
    el(verdict ? 'strong.number' : 'span.number', {}, percentText(percent)),
    el('span', {}, verdict && nodeBadge(verdict)),
    el('span.muted', {}, joined([device.uuid, device.pci, device.driver])),
    verdict && el('p', {}, briefMessage(reasonIn(node, device, each.id)))]));
}

const hideTip = (tip) => tip.setAttribute('hidden', '');

/** Beside the cell, on the side where the window has more room. */
export function placeBeside(tip, cell) {
  const at = cell.getBoundingClientRect();
  const within = tip.offsetParent.getBoundingClientRect();
  const top = at.top > innerHeight / 2 ? at.top - tip.offsetHeight - 6 : at.bottom + 6;
  const left = Math.min(at.left - within.left, within.width - tip.offsetWidth);
  tip.style.top = `${top - within.top}px`;
  tip.style.left = `${Math.max(left, 0)}px`;
}

/** The cells are no stops for Tab. An arrow key enters them, and moves among them. */
function moveAmongCells(event, body) {
  const step = ARROWS.get(event.key);
  const from = event.target.closest('td');
  if (!step || (!from && event.key !== 'ArrowDown')) return;
  event.preventDefault();
  const row = from ? body.rows[from.parentElement.sectionRowIndex + step[0]] : body.rows[0];
  const to = row && (from ? row.cells[from.cellIndex + step[1]] : row);
  const cell = to && to.querySelector('.heat');
  if (cell) cell.focus();
}

function heatColumns(fleet, tip) {
  const cases = fleetCases(fleet.groups);
  const backends = distinct(fleet.groups.map((group) => group.backend));
  const hide = () => hideTip(tip);
  const cellOf = (node, each) => {
    const worst = worstOf(showingsIn(node, each));
    const [look, text] = heatLook(node, worst, fleet.tolerance);
    const show = ({target}) => {
      fill(tip, el('h3', {}, joined([node.name, each.id])), deviceLines(node, each)).hidden = false;
      placeBeside(tip, target);
    };
    return el(`span.heat.${look}`, {tabindex: -1, role: 'img',
      'aria-label': joined([percentText(worst.percent), worst.verdict]),
      mouseenter: show, focus: show, click: show, mouseleave: hide, blur: hide}, text);
  };
  return cases.map((each) => ({
    title: shortened(backends.length > 1 ? each.id : each.id.replace(`/${backends[0]}:*`, ''), 48),
    isNumeric: true,
    isUnsearched: true,
    key: (node) => {
      const {percent, verdict} = worstOf(showingsIn(node, each));
      return verdict === 'failed' ? -1 : percent;
    },
    cell: (node) => cellOf(node, each),
  }));
}

export function heatMapSection(fleet, nodes) {
  const tip = el('div.tip.card', {role: 'status', hidden: ''});
  const columns = heatColumns(fleet, tip);
  if (columns.length === 0) return null;
  const table = new Table({
    name: 'nodes',
    rows: [...nodes].sort((a, b) => gravityOf(b.verdict) - gravityOf(a.verdict)),
    columns: [{title: 'Node', key: (node) => node.name},
      {title: 'Verdict', key: (node) => node.verdict, cell: (node) => nodeBadge(node.verdict)},
      ...columns],
    pageSize: NODES_IN_A_PAGE,
    scrollsFrom: 720,
    rowsOnPaper: 1000,
    numbersOnPaper: 25,
    hiddenText: (node) => node.devices.map(({uuid, pci, driver}) => [uuid, pci, driver]),
    facet: {title: 'verdict', of: (node) => node.verdict},
    onPage: () => hideTip(tip),
  });
  table.sheet.addEventListener('keydown', (event) => {
    if (event.key === 'Escape') hideTip(tip);
    moveAmongCells(event, table.body);
  });
  return section('map', 'Nodes by cases',
    'A cell is the rate of the node’s slowest device, in percent of the median of like devices. ' +
    'Point at or tap one, or reach it with the arrow keys, to see every device.',
    heatKey(fleet.tolerance), table.parts, tip);
}
