// A chart's legend, as buttons: the one that Chart.js draws is out of a keyboard's reach.
import {el} from './dom.js';
import {shortened} from './format.js';

function swatch({pointStyle = 'circle', rotation = 0, backgroundColor, borderColor}) {
  const mark = el(`span.swatch.${pointStyle}`, {});
  mark.style.background = (pointStyle !== 'line' && backgroundColor) || borderColor;
  mark.style.rotate = `${rotation}deg`;
  return mark;
}

/** One for each dataset with a label. It hides and shows that, and those that follow it. */
export function legendButtons(datasets, canvas) {
  const toggle = (control, label) => {
    const chart = Chart.getChart(canvas);
    const isShown = control.getAttribute('aria-pressed') === 'false';
    control.setAttribute('aria-pressed', isShown);
    datasets.forEach((dataset, index) => {
      if (dataset.label === label || dataset.follows === label) {
        chart.setDatasetVisibility(index, isShown);
      }
    });
    chart.update();
  };
  return datasets.filter((dataset) => dataset.label).map((dataset) =>
    el('button', {type: 'button', title: dataset.label, 'aria-pressed': true,
      click: ({currentTarget}) => toggle(currentTarget, dataset.label)},
    swatch(dataset), shortened(dataset.label, 44)));
}
