// Figures that Chart.js draws, one at a time so that the page answers meanwhile.
import {el, fill, inSteps} from './dom.js';
import {legendButtons} from './legend.js';
import {colour} from './palette.js';

const describers = new WeakMap();
const undrawn = [];

/**
 * `describe` gives `{datasets, x, y}`, and perhaps a `type`, `labels` and more `options`. A dataset
 * with a `label` is in the legend, and one that `follows` that label is hidden with it. A point may
 * have a `tip`, a function that gives lines to show on hover, and a function `choose` for a click.
 */
export function figure(title, note, describe, height = 300) {
  const canvas = el('canvas', {role: 'img', 'aria-label': `${title}. ${note}`});
  const frame = el('div.frame', {}, el('div.plot', {}, canvas),
    el('div.legend', {role: 'group', 'aria-label': 'Series to show'}));
  frame.style.height = `${height}px`;
  describers.set(canvas, describe);
  if (undrawn.push(canvas) === 1) setTimeout(drawNext);
  document.querySelector('main').setAttribute('aria-busy', 'true');
  return el('figure.card', {},
    el('figcaption', {}, el('h3', {}, title), note && el('p', {}, note)), frame);
}

/** `makers` are functions that give a figure. */
export const gallery = (makers) => inSteps(el('div.gallery', {}), makers, 24, (make) => make());

/** Frees the charts within an element that is about to be emptied. */
export function discardCharts(element) {
  for (const canvas of element.querySelectorAll('canvas')) {
    const chart = Chart.getChart(canvas);
    if (chart) chart.destroy();
  }
}

/** The page is busy until every figure is drawn. */
export function drawNext() {
  const canvas = undrawn.shift();
  if (undrawn.length > 0) setTimeout(drawNext);
  if (canvas && canvas.isConnected) draw(canvas);
  document.querySelector('main').setAttribute('aria-busy', String(undrawn.length > 0));
}

export function redrawAll() {
  document.querySelectorAll('canvas').forEach(draw);
}

function pointAt(chart, active) {
  return active.length > 0 ? chart.data.datasets[active[0].datasetIndex].data[active[0].index] : {};
}

function draw(canvas) {
  discardCharts(canvas.parentElement);
  Object.assign(Chart.defaults, {color: colour('muted'), borderColor: colour('grid')});
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  const {type = 'scatter', labels, datasets, x, y, options} = describers.get(canvas)();
  fill(canvas.parentElement.nextSibling, legendButtons(datasets, canvas));
  return new Chart(canvas, {
    type,
    data: {labels, datasets},
    options: {
      animation: false,
      locale: 'en-US',
      maintainAspectRatio: false,
      scales: {x, y},
      elements: {line: {borderWidth: 2}, point: {radius: 4.5, hoverRadius: 6, hitRadius: 4}},
      interaction: {mode: 'nearest', intersect: true},
      onHover: (_, active, chart) => {
        canvas.style.cursor = pointAt(chart, active).choose ? 'pointer' : '';
      },
      onClick: (_, active, chart) => {
        const {choose} = pointAt(chart, active);
        if (choose) choose();
      },
      plugins: {
        legend: {display: false},
        tooltip: {
          displayColors: false,
          filter: (item) => item.raw.tip,
          callbacks: {title: () => '', label: (item) => item.raw.tip().filter(Boolean)},
        },
      },
      ...options,
    },
  });
}
