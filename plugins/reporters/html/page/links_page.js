// The page of a fleet's links: which node or link is at fault, and the rate of every pair.
import {badge, el, fill, masthead} from './dom.js';
import {counted, dateText, isNumber, joined, metricText} from './format.js';
import {linkMatrixSection} from './link_matrix.js';
import {message, prose} from './prose.js';
import {findings, verdictBox} from './verdict.js';

const linkTone = (verdict) => ({ok: 'good', unsure: 'warn'})[verdict] || 'bad';

function suspectText({suspect, nodes, hostlist}) {
  if (suspect === 'node') return `Node ${hostlist}`;
  if (suspect === 'group') return `Nodes ${hostlist}`;
  if (suspect === 'link') return `Link ${nodes.join(' – ')}`;
  if (nodes.length === 2) return `${nodes.join(', ')} or their link`;
  return hostlist || 'The fleet';
}

function linksVerdict(links, nodes) {
  const count = (suspect) => links.findings.filter((each) => each.suspect === suspect).length;
  const parts = [['node', 'bad node'], ['group', 'cut-off group'], ['link', 'bad link'],
    ['unknown', 'open question']].filter(([suspect]) => count(suspect) > 0)
    .map(([suspect, noun]) => counted(count(suspect), noun));
  const headline = parts.join(', ') || `Passed on ${counted(nodes.length, 'node')}`;
  const line = (each) => [badge(linkTone(each.verdict), each.verdict), ' ',
    el('strong', {}, suspectText(each)), message(each.reason)];
  return verdictBox(linkTone(links.verdict), headline,
    links.hostlist &&
      el('pre.hosts', {tabindex: 0, role: 'region', 'aria-label': 'Host list'}, links.hostlist),
    findings('Findings', links.findings, line, {step: 10}),
    findings('Notes', links.notes, prose, {step: 10}));
}

export function showLinks(main, links, nodes) {
  const sections = [linkMatrixSection(links, nodes)];
  const lines = [
    joined([counted(nodes.length, 'node'), counted(links.pairs, 'pair'),
      counted(links.rounds, 'round'), dateText(links.started)]),
    joined([links.case,
      isNumber(links.usual_gbps) && `usually ${metricText(links.usual_gbps, 'gbps')} each way`])];
  fill(main, masthead('assay fleet links', links.suite, lines, sections),
    linksVerdict(links, nodes), sections);
}
