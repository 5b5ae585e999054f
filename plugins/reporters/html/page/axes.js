// Options for Chart.js's axes.
import {tickText} from './format.js';

export function linearAxis(title, text = tickText, more = {}) {
  return {
    type: 'linear',
    title: {display: title !== '', text: title},
    grid: {drawBorder: false, tickLength: 0},
    ticks: {callback: (value) => text(value), maxTicksLimit: 7, maxRotation: 0, padding: 8},
    ...more,
  };
}

/** An axis of whole numbers, such as places in a list. */
export function countAxis(title, min, max) {
  const axis = linearAxis(title, tickText, {min, max});
  Object.assign(axis.ticks, {precision: 0, includeBounds: false});
  axis.grid.display = false;
  return axis;
}

/** Of the library's ticks, those at the roundest numbers that leave at least three. */
function roundTicks(ticks) {
  const mantissa = (tick) => Number(tick.value.toExponential(6).split('e')[0]);
  const choices = [[1], [1, 2, 5], [1, 2, 3, 4, 5, 6, 7, 8, 9]].map((round) =>
    ticks.filter((tick) => round.includes(mantissa(tick))));
  return choices.find((choice) => choice.length >= 3) || ticks;
}

/** It has ticks at `values`, if they are given. */
export function logAxis(title, text, min, max, values = null) {
  const axis = linearAxis(title, text, {type: 'logarithmic', min, max});
  Object.assign(axis.ticks, {maxTicksLimit: 12, autoSkipPadding: 12, major: {enabled: false}});
  axis.afterBuildTicks = (scale) => {
    scale.ticks = values ? values.map((value) => ({value})) : roundTicks(scale.ticks);
  };
  return axis;
}

/** Logarithmic only if the largest would flatten the rest. */
export function fittedAxis(title, text, min, max) {
  return min > 0 && max > 5 * min
    ? logAxis(`${title} (log)`, text, min / 1.15, max * 1.15)
    : linearAxis(title, text, {grace: '8%'});
}
