// The page of a run, or of several side by side.
import {followAddress} from './case_dialog.js';
import {casesSection} from './case_table.js';
import {enrich, isFullyMeasured} from './cases.js';
import {fill, inSteps, masthead, section} from './dom.js';
import {joined, shortened} from './format.js';
import {commonSection, knobsSection} from './knobs.js';
import {machineCard, runSummary} from './machine.js';
import {ratesSection} from './rates.js';
import {rooflineSection} from './roofline.js';
import {runVerdict} from './run_verdict.js';
import {sideBySideSection} from './side_by_side.js';
import {totalsSection} from './totals.js';
import {tracesSection} from './traces.js';
import {tuningSection} from './tuning.js';

export function showRun(main, run, results) {
  const cases = enrich(results);
  const measured = cases.filter(isFullyMeasured);
  const sections = [
    totalsSection(run, cases),
    tuningSection(run, cases),
    commonSection(run, cases),
    knobsSection(run, cases),
    sideBySideSection(run, cases),
    section('machine', run.runs ? 'Machines' : 'Machine', '',
      inSteps('div.stack', run.runs || [run], (each) => machineCard(each, run.runs && each.label),
        {step: 4})),
    tracesSection(cases),
    rooflineSection(run, measured),
    ratesSection(measured),
    casesSection(run, cases),
  ].filter(Boolean);
  const top = run.runs
    ? masthead('assay runs', shortened(joined(run.runs.map((each) => each.label)), 80), [],
      sections)
    : masthead(run.tuning ? `assay ${run.replayed ? 'replay' : 'tuning'}` : 'assay run', run.suite,
      [run.description, runSummary(run)], sections);
  fill(main, top, runVerdict(run, cases), sections);
  followAddress(cases);
}
