// A chart's legend, as buttons: the one that Chart.js draws is out of a keyboard's reach.
import {el} from './dom.js';
import {shortened} from './format.js';
import {savedView, saveView} from './view_state.js';

function swatch({pointStyle = 'circle', rotation = 0, backgroundColor, borderColor}) {
  const mark = el(`span.swatch.${pointStyle}`, {});
  mark.style.background = (pointStyle !== 'line' && backgroundColor) || borderColor;
  mark.style.rotate = `${rotation}deg`;
  return mark;
}

const hiddenLabels = (name) => new Set(savedView(`figure ${name}`));

/** Hides the datasets that the reader has hidden in the figure of this name, and shows the rest. */
export function hideSeries(datasets, name) {
  const hidden = hiddenLabels(name);
  for (const dataset of datasets) dataset.hidden = hidden.has(dataset.label || dataset.follows);
}

/** One for each dataset with a label. It hides and shows that, and those that follow it. */
export function legendButtons(datasets, canvas, name) {
  const toggle = (control, dataset) => {
    const hidden = hiddenLabels(name);
    if (!hidden.delete(dataset.label)) hidden.add(dataset.label);
    saveView(`figure ${name}`, hidden);
    hideSeries(datasets, name);
    control.setAttribute('aria-pressed', !dataset.hidden);
    Chart.getChart(canvas).update();
  };
  return datasets.filter((dataset) => dataset.label).map((dataset) =>
    el('button', {type: 'button', title: dataset.label, 'aria-pressed': !dataset.hidden,
      click: ({currentTarget}) => toggle(currentTarget, dataset)},
    swatch(dataset), shortened(dataset.label, 44)));
}
