// A fleet's nodes, as node_summary.hpp gives them, and what each did in each case.
import {badge} from './dom.js';
import {least} from './lists.js';

/** From the best to the worst. */
const NODE_TONES = new Map([['ok', 'good'], ['slow', 'warn'], ['differs', 'warn'],
  ['failed', 'bad'], ['missing', 'bad']]);
const NODE_VERDICTS = [...NODE_TONES.keys()];

export const nodeBadge = (verdict, text = verdict) => badge(NODE_TONES.get(verdict) || 'bad', text);

/** No verdict at all is the least grave. */
export const gravityOf = (verdict) => NODE_VERDICTS.indexOf(verdict);

/** A device's lowest rate in any case, in thousandths of the median; 1,000 if none is lower. */
export function lowestRatio(node, deviceId) {
  const {thousandths = []} = node.devices.find((device) => device.id === deviceId) || {};
  return least([1000, ...thousandths.filter(Number.isFinite)]);
}

/** The worst that was found of a device in one of the fleet's cases, if the page has it. */
export function reasonIn(node, device, caseId) {
  const id = caseId.replace(`/${device.id.replace(/[^:]*$/, '*')}/`, () => `/${device.id}/`);
  const own = node.suspects.filter((each) => each.device === device.id);
  return (own.flatMap((each) => each.findings).find((each) => each.id === id) || {}).reason;
}

/** Every id once, as `{id, places}`: its place among the cases of each group that has it. */
export function fleetCases(groups) {
  const cases = new Map();
  groups.forEach((group, index) => group.cases.forEach(({id}, place) => {
    if (!cases.has(id)) cases.set(id, {id, places: []});
    cases.get(id).places[index] = place;
  }));
  return [...cases.values()];
}

/**
 * `{device, percent, verdict}` for each of the node's devices whose group has the case. `percent`
 * is of the group's median, or null; `verdict` is that of its gravest finding in the case, if any.
 */
export function showingsIn(node, {places}) {
  return node.devices.filter((device) => device.group in places).map((device) => {
    const place = places[device.group];
    const thousandths = device.thousandths[place];
    let verdict;
    for (const mark of device.marks) {
      if (mark[0] === place && gravityOf(mark[1]) > gravityOf(verdict)) verdict = mark[1];
    }
    return {device, percent: Number.isFinite(thousandths) ? thousandths / 10 : null, verdict};
  });
}

/** The least percent and the gravest verdict, which may be of different devices. */
export function worstOf(showings) {
  const worst = {percent: null};
  for (const {percent, verdict} of showings) {
    if (percent !== null && (worst.percent === null || percent < worst.percent)) {
      worst.percent = percent;
    }
    if (gravityOf(verdict) > gravityOf(worst.verdict)) worst.verdict = verdict;
  }
  return worst;
}
