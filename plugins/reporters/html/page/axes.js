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

/** Those whose labels have room. The library would take them to be evenly spaced. */
function spacedTicks(ticks, text, {min, max, width}) {
  let end = -Infinity;
  return ticks.filter(({value}) => {
    const at = width * Math.log(value / min) / Math.log(max / min);
    const halfLabel = 4 * text(value).length + 4;
    if (at - halfLabel < end) return false;
    end = at + halfLabel;
    return true;
  });
}

/** It has ticks at `values`, if they are given. */
export function logAxis(title, text, min, max, values = null) {
  const axis = linearAxis(title, text, {type: 'logarithmic', min, max});
  Object.assign(axis.ticks, {maxTicksLimit: 12, autoSkipPadding: 12, major: {enabled: false}});
  axis.afterBuildTicks = (scale) => {
    const ticks = values ? values.map((value) => ({value})) : roundTicks(scale.ticks);
    scale.ticks = scale.isHorizontal() ? spacedTicks(ticks, text, scale) : ticks;
  };
  return axis;
}

/** Logarithmic only if the largest would flatten the rest. */
export function fittedAxis(title, text, min, max) {
  return min > 0 && max > 5 * min
    ? logAxis(`${title} (log)`, text, min / 1.15, max * 1.15)
    : linearAxis(title, text, {grace: '8%'});
}
