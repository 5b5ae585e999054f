// Figures that Chart.js draws, one at a time so that the page answers meanwhile.
import {el, fill, inSteps} from './dom.js';
import {hideSeries, legendButtons} from './legend.js';
import {colour} from './palette.js';
import {byMedium} from './print.js';

export const CHARTS_ON_PAPER = 96;
/** In pixels: about that of A4 or Letter within its margins. The style scales it to the paper. */
const WIDTH_ON_PAPER = 660;

/** `{name, describe}` for each canvas on the screen. */
const plans = new WeakMap();
const undrawn = [];
const paperCharts = [];

const frameAround = (canvas) => el('div.frame', {}, el('div.plot', {}, canvas),
  el('div.legend', {role: 'group', 'aria-label': 'Series to show'}));

function screenFrame(plan, label, height) {
  const canvas = el('canvas', {role: 'img', 'aria-label': label});
  const frame = frameAround(canvas);
  frame.style.height = `${height}px`;
  plans.set(canvas, plan);
  if (undrawn.push(canvas) === 1) setTimeout(drawNext);
  document.querySelector('main').setAttribute('aria-busy', 'true');
  return frame;
}

/** A print waits for nothing, and tells no script its size. */
function paperFrame(plan, height) {
  const canvas = el('canvas', {width: WIDTH_ON_PAPER, height: height - 30});
  const frame = frameAround(canvas);
  paperCharts.push(draw(canvas, plan, {responsive: false, devicePixelRatio: 2, events: []}));
  return frame;
}

/**
 * `describe` gives `{datasets, x, y}`, and perhaps a `type`, `labels` and more `options`. A dataset
 * with a `label` is in the legend, and one that `follows` that label is hidden with it. A point may
 * have a `tip`, a function that gives lines to show on hover, and a function `choose` for a click.
 * The series that the reader hides stay hidden in every later figure of the same `name`.
 */
export function figure(title, note, describe, {height = 300, name = `${title}. ${note}`} = {}) {
  const plan = {name, describe};
  return el('figure.card', {},
    el('figcaption', {}, el('h3', {}, title), note && el('p', {}, note)),
    byMedium(() => screenFrame(plan, `${title}. ${note}`, height), () => paperFrame(plan, height)));
}

/** `makers` are functions that give a figure. */
export const gallery = (makers) =>
  inSteps('div.gallery', makers, (make) => make(), {step: 24, mostOnPaper: CHARTS_ON_PAPER});

/** Frees the charts within an element that is about to be emptied. */
export function discardCharts(element) {
  for (const canvas of element.querySelectorAll('canvas')) {
    const chart = Chart.getChart(canvas);
    if (chart) chart.destroy();
  }
}

export function discardPaperCharts() {
  for (const chart of paperCharts.splice(0)) chart.destroy();
}

/** The page is busy until every figure is drawn. */
export function drawNext() {
  const canvas = undrawn.shift();
  if (undrawn.length > 0) setTimeout(drawNext);
  if (canvas && canvas.isConnected) draw(canvas, plans.get(canvas));
  document.querySelector('main').setAttribute('aria-busy', String(undrawn.length > 0));
}

export function redrawAll() {
  for (const canvas of document.querySelectorAll('canvas')) {
    if (plans.has(canvas)) draw(canvas, plans.get(canvas));
  }
}

function pointAt(chart, active) {
  return active.length > 0 ? chart.data.datasets[active[0].datasetIndex].data[active[0].index] : {};
}

function draw(canvas, {name, describe}, moreOptions = {}) {
  discardCharts(canvas.parentElement);
  Object.assign(Chart.defaults, {color: colour('muted'), borderColor: colour('grid')});
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  const {type = 'scatter', labels, datasets, x, y, options} = describe();
  hideSeries(datasets, name);
  fill(canvas.parentElement.nextSibling, legendButtons(datasets, canvas, name));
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
      ...moreOptions,
    },
  });
}
