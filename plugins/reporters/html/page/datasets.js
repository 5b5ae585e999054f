// Datasets that several kinds of chart have.
import {colour} from './palette.js';

/** Leaves out points that would be hidden behind another on logarithmic axes. */
export function withoutOverlaps(points) {
  const cells = new Set();
  const cell = (value) => Math.round(Math.log(value) * 100);
  return points.filter(({x, y, isHollow}) =>
    cells.size < cells.add(`${cell(x)} ${cell(y)} ${isHollow}`).size);
}

/**
 * A dataset as two, so that the points with `isHollow` are. Chart.js takes several times as long
 * over one dataset whose points differ in style.
 */
export function withHollows(dataset) {
  const {label, data, showLine} = dataset;
  const hollows = {
    ...dataset,
    label: '',
    follows: label,
    data: data.filter((point) => point.isHollow),
    showLine: false,
    pointBackgroundColor: showLine ? colour('card') : 'transparent',
    order: -1,
  };
  return [{...dataset, data: showLine ? data : data.filter((point) => !point.isHollow)}, hollows];
}

/** A dataset that is a plain line between `[x, y]` pairs. A null between them breaks it. */
export function guide(pairs, paint, more = {}) {
  return {
    type: 'scatter',
    data: pairs.map((pair) => pair ? {x: pair[0], y: pair[1]} : {x: null, y: null}),
    showLine: true,
    borderColor: paint,
    borderWidth: 1.5,
    pointStyle: 'line',
    pointRadius: 0,
    pointHitRadius: 0,
    pointHoverRadius: 0,
    order: 1,
    ...more,
  };
}
