// Nodes by nodes. It is one picture with a path for each shade, so that any fleet fits the page.
import {el, fill, section} from './dom.js';
import {isNumber, joined, metricText, numberText, shortened} from './format.js';
import {placeBeside} from './heat_map.js';

/** In the picture's units, which are pixels on a wide screen. */
const MATRIX_SIDE = 1080;
const MATRIX_FONT = 11;
const LARGEST_CELL = 52;

function svgEl(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return fill(element, children);
}

/** Each shade, with the rate at which it ends. */
function linkShades({usual_gbps: usual, threshold_gbps: threshold, tolerance}) {
  if (!isNumber(usual)) return [];
  return [['far-below', threshold / 2], ['below', threshold],
    ['just-below', usual * (1 - tolerance / 2)], ['level', usual * (1 + tolerance / 2)],
    ['just-above', Infinity]]
    .filter(([, end], index) => index < 2 || end > threshold);
}

function linkKey(shades) {
  const entry = (look, text) => el('span', {}, el(`span.heat.${look}`, {}), text);
  const rate = (index) => metricText(shades[index][1], 'gbps');
  return el('p.key', {},
    shades.map(([shade, end], index) =>
      entry(shade, end === Infinity ? `from ${rate(index - 1)}` : `under ${rate(index)}`)),
    entry('failed', 'failed'), entry('unmeasured', 'not measured'),
    el('span', {}, el('span.heat.ring', {}), 'a finding about this pair'));
}

function linkLook(node, other, shades) {
  if (node.pairs[other] === null) return null;
  if (node.pairs[other] === 'failed') return 'failed';
  return shades.find(([, end]) => node.gbps[other] < end)[0];
}

function cellPaths(nodes, shades, cell) {
  const gap = cell >= 6 ? Math.min(1, cell / 12) : 0;
  const outlines = new Map();
  nodes.forEach((node, row) => {
    const looks = nodes.map((_, column) => linkLook(node, column, shades));
    for (let first = 0, end = 1; first < looks.length; first = end, end += 1) {
      while (gap === 0 && looks[end] === looks[first]) end += 1;
      const width = (end - first) * cell - gap;
      if (!outlines.has(looks[first])) outlines.set(looks[first], []);
      outlines.get(looks[first])
        .push(`M${first * cell} ${row * cell}h${width}v${cell - gap}h${-width}z`);
    }
  });
  outlines.delete(null);
  return [...outlines].map(([look, parts]) => svgEl('path', {class: look, d: parts.join('')}));
}

/** As many as have room, and those of the nodes that are not ok first. */
function labelledNodes(nodes, cell) {
  const step = Math.ceil((MATRIX_FONT + 1) / cell);
  const chosen = [];
  const offer = (index) => {
    if (chosen.every((other) => Math.abs(other - index) >= step)) chosen.push(index);
  };
  nodes.forEach((node, index) => node.verdict !== 'ok' && offer(index));
  nodes.forEach((_, index) => index % step === 0 && offer(index));
  return chosen;
}

const matrixName = (node) => shortened(node.name, 24);

function matrixLabels(nodes, cell) {
  return labelledNodes(nodes, cell).map((index) => {
    const look = nodes[index].verdict === 'ok' ? '' : 'suspect';
    const middle = (index + 0.5) * cell;
    return [
      svgEl('text', {class: look, x: -6, y: middle, 'text-anchor': 'end'},
        matrixName(nodes[index])),
      svgEl('text', {class: look, x: 6, y: middle, transform: 'rotate(-90)'},
        matrixName(nodes[index]))];
  });
}

function matrixFigures(nodes, shades, cell, factor) {
  return nodes.map((node, row) => node.pairs.map((verdict, column) => verdict && svgEl('text',
    {class: `figure on-${linkLook(node, column, shades)}`, x: (column + 0.5) * cell,
      y: (row + 0.5) * cell},
    verdict === 'failed' ? '✕' : numberText(node.gbps[column] * factor))));
}

/** One bad cell among thousands would go unseen. */
function matrixRings(findings, nodes, cell) {
  const middles = new Map(nodes.map((node, index) => [node.name, (index + 0.5) * cell]));
  return findings.filter((each) => each.nodes.length === 2 && each.suspect !== 'group')
    .map((each) => each.nodes.map((name) => middles.get(name)))
    .map(([one, other]) => [[one, other], [other, one]].map(([cx, cy]) =>
      svgEl('circle', {class: 'ring', cx, cy, r: Math.max(0.47 * cell, 10)})));
}

function addMatrixTip(picture, tip, nodes, cell) {
  const cursor = svgEl('rect', {class: 'cursor', width: cell, height: cell, visibility: 'hidden'});
  picture.append(cursor);
  let place = [0, 0];
  const hide = () => {
    tip.hidden = true;
    cursor.setAttribute('visibility', 'hidden');
  };
  const show = (row, column) => {
    if (!nodes[row] || !nodes[column]) return hide();
    place = [row, column];
    for (const [key, value] of Object.entries({x: column * cell, y: row * cell,
      visibility: 'visible'})) cursor.setAttribute(key, value);
    fill(tip, el('h3', {}, `${nodes[row].name} – ${nodes[column].name}`),
      joined([metricText(nodes[row].gbps[column], 'gbps'),
        nodes[row].pairs[column] || 'not measured'])).hidden = false;
    return placeBeside(tip, cursor);
  };
  const point = ({clientX, clientY}) => {
    const {x, y} = new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM().inverse());
    show(Math.floor(y / cell), Math.floor(x / cell));
  };
  for (const name of ['mousemove', 'click']) picture.addEventListener(name, point);
  for (const name of ['mouseleave', 'blur']) picture.addEventListener(name, hide);
  picture.addEventListener('keydown', (event) => {
    const step = {ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0]};
    if (!Object.hasOwn(step, event.key)) return;
    event.preventDefault();
    show(place[0] + step[event.key][0], place[1] + step[event.key][1]);
  });
}

export function linkMatrixSection(links, nodes) {
  const cell = Math.min(LARGEST_CELL, Math.floor(8 * MATRIX_SIDE / nodes.length) / 8 || 0.125);
  const margin = 16 + 7 * Math.max(...nodes.map((node) => matrixName(node).length));
  const side = margin + cell * nodes.length + 12;
  const shades = linkShades(links);
  const hasFigures = cell >= 32;
  const [unit, factor] = links.usual_gbps < 1 ? ['MB/s', 1000] : ['GB/s', 1];
  const picture = svgEl('svg', {class: 'matrix', width: side, tabindex: 0, role: 'img',
    viewBox: `${-margin} ${-margin} ${side} ${side}`, 'font-size': MATRIX_FONT,
    'aria-label': 'The rate of each pair of nodes'},
  cellPaths(nodes, shades, cell), matrixLabels(nodes, cell),
  hasFigures && matrixFigures(nodes, shades, cell, factor),
  matrixRings(links.findings, nodes, cell));
  const tip = el('div.tip.card', {role: 'status', hidden: ''});
  addMatrixTip(picture, tip, nodes, cell);
  return section('matrix', 'Pairs',
    `A cell is the best rate of a pair${hasFigures ? `, in ${unit}` : ''}. ` +
    'A bad node is a cross, and a bad link is one cell on each side of the diagonal. ' +
    'Point at a cell, or use the arrow keys, to see its nodes.',
    linkKey(shades), el('div.card', {}, picture), tip);
}
