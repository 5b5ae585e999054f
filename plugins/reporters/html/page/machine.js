// What measured a run: its machine, its devices, and how to repeat it.
import {el, factList, folded} from './dom.js';
import {bytesText, counted, dateText, joined} from './format.js';

function shellWord(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replace(/'/g, '\'\\\'\'')}'`;
}

function deviceSummary(device) {
  return joined([
    device.threads ? counted(device.threads, 'thread')
      : device.compute_units && counted(device.compute_units, 'compute unit'),
    device.memory_bytes && `${bytesText(device.memory_bytes)} memory`,
    device.cache_bytes && `${bytesText(device.cache_bytes)} cache`,
    device.driver]);
}

function deviceItem(device) {
  return folded(
    [el('code', {}, device.id), ' ', el('strong', {}, device.name),
      el('span.muted', {}, deviceSummary(device))],
    () => factList(device));
}

function howItRan(run) {
  const {command, seed, version, libraries, plugins, resolved_suite: suite} = run;
  return [
    factList({
      command: command && command.map(shellWord).join(' '),
      assay: version,
      seed,
      libraries,
      plugins: (plugins || []).map((plugin) => `${plugin.name} ${plugin.version}`),
    }),
    suite && el('p.muted', {}, 'Save this suite and give it to assay run to repeat the run:'),
    suite && el('pre', {tabindex: 0}, JSON.stringify(suite, null, 2))];
}

export const runSummary = (run) => joined([(run.machine || {}).name, dateText(run.started)]);

/** Only a run's `suite` is sure to be there. */
export function machineCard(run, title) {
  const {name, ...machine} = run.machine || {};
  const facts = factList({
    suite: title && run.suite,
    machine: name,
    ...machine,
    started: dateText(run.started),
    resumed: (run.resumed || []).map(dateText),
    devices: run.parallel ? 'measured at once' : null,
    complete: run.complete === false ? 'no, it was cut short' : null,
  });
  return el('div.card.machine', {},
    el('div', {}, title && el('h3', {}, title), facts, factList(run.metadata)),
    el('div', {}, (run.devices || []).map(deviceItem),
      (run.command || run.version) && folded('How it was run', () => howItRan(run))));
}
