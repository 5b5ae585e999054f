// Sorts a run's cases into charts of rates: those that vary a size, and the rest.
import {exactSizeText, isNumber, joined} from './format.js';
import {chunks, distinct, groupsOf} from './lists.js';

const BARS_IN_A_CHART = 12;
const problemsOf = (cases) => groupsOf(cases, (each) => each.problem);

/** The parameters that are not numbers, which make it another kind of problem. */
const variantOf = (each) =>
  Object.keys(each.params).map((key) => isNumber(each.params[key]) ? '' : each.params[key]).join();

/** An id leaves out what is at its default, or follows from the rest. */
const isInId = ({problem}, key) => problem.includes(`[${key}=`) || problem.includes(`,${key}=`);

const differs = (cases, key) =>
  cases.some((each) => String(each.params[key]) !== String(cases[0].params[key]));

function paramText(each, key) {
  const value = each.params[key];
  return `${key}=${isNumber(value) && value > 9999 ? exactSizeText(value) : value}`;
}

const varyingParams = (cases) => Object.keys(cases[0].params).filter((key) =>
  differs(cases, key) && cases.some((each) => isInId(each, key)));

/** What the cases' problems have in common, as text. */
export const sharedParams = (cases) => Object.keys(cases[0].params)
  .filter((key) => (key === 'dtype' || isInId(cases[0], key)) && !differs(cases, key))
  .map((key) => paramText(cases[0], key)).join(' ');

/** For each problem among the cases, the parameters that tell it from the others. */
export function problemLabels(cases) {
  const keys = varyingParams(cases);
  return problemsOf(cases).map(([each]) => keys
    .filter((key) => keys.length <= 3 || key === 'dtype' || isInId(each, key))
    .map((key) => paramText(each, key)));
}

/**
 * `{title, of, isLine}`, or null if the cases have no size to plot against. Points are joined only
 * along one parameter, or several that are equal; a grid of many is scattered by its work.
 */
function sizeAxisOf(cases) {
  const keys = varyingParams(cases);
  const sizeOf = (each) => each.params[keys[0]];
  const isOneSize = (each) =>
    sizeOf(each) > 0 && keys.every((key) => each.params[key] === sizeOf(each));
  if (cases.every(isOneSize)) return {title: keys.join(' = '), of: sizeOf, isLine: true};
  if (problemsOf(cases).length <= BARS_IN_A_CHART / 2) return null;
  return [
    {title: 'FLOP in one operation', of: (each) => each.work.flops},
    {title: 'bytes in one operation', of: (each) => each.work.read_bytes + each.work.write_bytes},
  ].find((axis) => cases.every((each) => axis.of(each) > 0) &&
    distinct(cases.map(axis.of)).length > 1) || null;
}

/** `{cases, size}` for each chart, by workload and device. With no `size` it is one of bars. */
export function sweepsOf(cases) {
  const byWorkload = groupsOf(cases, (each) => each.workload).flat();
  return groupsOf(byWorkload, (each) => joined([each.workload, each.place])).flatMap((group) => {
    const variants = groupsOf(group, variantOf).map((own) => ({cases: own, size: sizeAxisOf(own)}));
    const rest = variants.filter(({size}) => !size).flatMap((variant) => variant.cases);
    const bars = chunks(problemsOf(rest), BARS_IN_A_CHART).map((some) => ({cases: some.flat()}));
    return [...variants.filter(({size}) => size), ...bars];
  });
}
