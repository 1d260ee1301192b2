/* The report's sections. Each is a function of one run; several runs stand side by side. */
/* global make, numbers, formatTime, formatBytes, percent, shade, plot, zoomablePlot, drawLabel */
'use strict';

const CAUSES = {
  compute: ['compute', '#3f9d6b'],
  mpi_overhead: ['MPI overhead', '#9aa3af'],
  latency: ['latency', '#7fb8e6'],
  bandwidth: ['bandwidth', '#2f7fc4'],
  link_contention: ['link contention', '#17467f'],
  lock_wait: ['lock waits', '#8d5fc0'],
  target_progress: ['target progress', '#d37fb8'],
  exchange: ['I/O exchange', '#f0c24b'],
  file_lock: ['file system locks', '#b5362f'],
  storage: ['storage', '#e8843a'],
  metadata: ['metadata', '#8a6240'],
};
const ACTIVITIES = [
  ['compute', '#3f9d6b'],
  ['RMA', '#2f7fc4'],
  ['I/O', '#e8843a'],
  ['other MPI', '#8d5fc0'],
  ['waiting', '#d3d8e0'],
];
const SPLIT_KEYS = ['compute', 'rma', 'io', 'other_mpi', 'waiting'];

function section(title, note, ...content) {
  return make(
    'section',
    {},
    make('h2', {}, title),
    make('p', { className: 'note' }, note),
    ...content,
  );
}

function legend(entries) {
  return make(
    'p',
    { className: 'legend' },
    entries.map(([label, colour]) =>
      make('span', {}, make('i', { style: `background:${colour}` }), label),
    ),
  );
}

function table(heads, rows) {
  const row = (tag, cells) =>
    make(
      'tr',
      {},
      cells.map((cell) => make(tag, {}, cell)),
    );
  return make(
    'table',
    {},
    row('th', heads),
    rows.map((cells) => row('td', cells)),
  );
}

function causesOf(secondsByCause) {
  return Object.keys(CAUSES)
    .filter((cause) => secondsByCause[cause] > 0)
    .map((cause) => [...CAUSES[cause], secondsByCause[cause]]);
}

function stackedBar(parts, whole) {
  const total = parts.reduce((sum, part) => sum + part[2], 0);
  return make(
    'div',
    { className: 'bar', style: `width:${(100 * total) / whole}%` },
    parts.map(([label, colour, seconds]) =>
      make('div', {
        title: `${label}: ${formatTime(seconds)}`,
        style: `flex:${(100 * seconds) / total};background:${colour}`,
      }),
    ),
  );
}

function advice(step) {
  return [
    make('p', {}, step.remedy),
    step.options && make('code', {}, step.command || step.options),
  ];
}

/* Whether the predicted time leaves out enough of the writing to matter. */
function endsBeforeDurable(summary) {
  return summary.durable_seconds > 1.01 * summary.predicted_seconds;
}

function durability(summary) {
  const held = [
    summary.unwritten_bytes > 0 && `${formatBytes(summary.unwritten_bytes)} in the nodes' caches`,
    summary.undrained_bytes > 0 && `${formatBytes(summary.undrained_bytes)} in burst buffers`,
  ].filter((part) => part);
  if (!held.length && !endsBeforeDurable(summary)) return null;
  const sentences = [
    'durable_seconds' in summary && `Durable after ${formatTime(summary.durable_seconds)}.`,
    summary.durable_error && `Never durable: ${summary.durable_error}.`,
    held.length > 0 && `The run ends with ${held.join(' and ')}.`,
  ];
  return make('p', {}, sentences.filter((sentence) => sentence).join(' '));
}

function answer({ summary, command_start: start, command_end: end }) {
  const seconds = summary.predicted_seconds;
  const bound = summary.bound && summary.critical_path.seconds_by_cause[summary.bound];
  const headline =
    summary.outcome !== 'ok'
      ? `Outcome: ${summary.outcome}, after ${formatTime(seconds)}`
      : `${formatTime(seconds)}${bound ? `, bound by ${CAUSES[summary.bound][0]} (${percent(bound, seconds)})` : ''}`;
  const step = summary.outcome === 'ok' && summary.next_step;
  return make(
    'header',
    {},
    make(
      'p',
      { className: 'note' },
      `${summary.outcome === 'ok' ? 'Predicted time' : 'A run'} of ${summary.ranks} ranks on ${summary.nodes} nodes of ${summary.platform}`,
    ),
    make('h1', {}, headline),
    durability(summary),
    make(
      'p',
      { className: 'note command' },
      `${start} ${end ?? summary.jobs.map((job) => job.name).join(' ')}`,
    ),
    summary.error && make('p', { className: 'trouble' }, summary.error),
    step &&
      make(
        'div',
        { className: 'next' },
        make(
          'strong',
          {},
          step.evidence ? `Next thing to try, as ${step.evidence}` : 'Next thing to try',
        ),
        advice(step),
      ),
  );
}

function criticalPath({ summary }) {
  const { seconds_by_cause: byCause, lines } = summary.critical_path;
  const whole = summary.predicted_seconds;
  return section(
    'Critical path',
    'The chain of waits that ends the run. Its parts add up to the predicted time. Computing counts towards the call that follows it.',
    stackedBar(causesOf(byCause), whole),
    legend(
      causesOf(byCause)
        .sort((a, b) => b[2] - a[2])
        .filter((part) => part[2] >= whole / 200)
        .map(([label, colour, seconds]) => [`${label} ${percent(seconds, whole)}`, colour]),
    ),
    table(
      ['Line', 'Time', 'Share', 'Causes'],
      lines
        .filter((line) => line.seconds >= whole / 200)
        .slice(0, 12)
        .map((line) => [
          line.line,
          formatTime(line.seconds),
          percent(line.seconds, whole),
          stackedBar(causesOf(line.seconds_by_cause), lines[0].seconds),
        ]),
    ),
  );
}

function findings({ summary }) {
  if (summary.outcome !== 'ok')
    return section('Findings', 'Only a run that ends well is searched for ways to lose time.');
  return section(
    'Findings',
    summary.findings.length
      ? 'Known ways to lose time, the weightiest first.'
      : 'None of the known ways to lose time matters in this run.',
    summary.findings.map((finding) =>
      make(
        'div',
        {},
        make('h3', {}, finding.title),
        make(
          'p',
          {},
          `At ${finding.line}: ${finding.evidence}. This concerns ${percent(finding.concerns_seconds, summary.predicted_seconds)} of the critical path.`,
        ),
        advice(finding),
      ),
    ),
  );
}

function timelineRow(text) {
  const [start, ...pairs] = numbers(text);
  const spans = [];
  for (let i = 0, time = start; i < pairs.length; time += pairs[i], i += 2)
    spans.push({ from: time / 1e12, to: (time + pairs[i]) / 1e12, label: pairs[i + 1] });
  return spans;
}

function timeline({ summary, timeline: { stride, labels, rows: texts } }) {
  const whole = summary.predicted_seconds;
  const rows = texts.map(timelineRow);
  const activity = (span) => ACTIVITIES[labels[span.label][0]];
  const explain = (row, time) => {
    const span = rows[row].find(({ from, to }) => from <= time && time < to);
    return (
      span &&
      `rank ${row * stride}: ${activity(span)[0]}, ${formatTime(span.to - span.from)}\n${labels[span.label].slice(2)}`
    );
  };
  return section(
    'Timeline',
    `${stride > 1 ? `One rank in ${stride}. ` : ''}Scroll to zoom, and drag to move. In a long run the shortest spans are merged. Shares are means over all ranks.`,
    legend(
      ACTIVITIES.map(([label, colour], i) => [
        `${label} ${percent(summary.time_split_seconds[SPLIT_KEYS[i]], whole || 1)}`,
        colour,
      ]),
    ),
    whole > 0 &&
      zoomablePlot({
        begin: 0,
        end: whole,
        format: formatTime,
        explain,
        names: rows.map((_, row) => `rank ${row * stride}`),
        rowHeight: Math.max(3, Math.min(20, Math.floor(400 / rows.length))),
        drawRow: (fill, row) =>
          rows[row].forEach((span) => fill(span.from, span.to, activity(span)[1])),
      }),
  );
}

function traffic({ summary, traffic: { block, size, bytes: text } }) {
  const bytes = numbers(text);
  const most = Math.max(...bytes);
  if (!most) return section('Traffic', 'No rank sent another any data.');
  const margin = 52;
  const cellOf = (width) => (width - margin) / size;
  const ranks = (i) =>
    block > 1 ? `ranks ${i * block}-${Math.min((i + 1) * block, summary.ranks) - 1}` : `rank ${i}`;
  const draw = (pen, width) => {
    const edge = (i) => Math.round(i * cellOf(width));
    bytes.forEach((value, cell) => {
      const [row, column] = [Math.floor(cell / size), cell % size];
      pen.fillStyle = value ? shade(0.12 + 0.88 * Math.sqrt(value / most)) : '#f7f8fa';
      pen.fillRect(
        margin + edge(column),
        edge(row),
        edge(column + 1) - edge(column),
        edge(row + 1) - edge(row),
      );
    });
    for (let i = 0; i < size; i += Math.ceil(size / 8)) {
      drawLabel(pen, i * block, margin - 6, Math.max(6, edge(i + 0.5)), 'right');
      drawLabel(pen, i * block, margin + edge(i + 0.5), edge(size) + 12, 'center');
    }
  };
  const canvas = plot(
    (width) => width - margin + 22,
    draw,
    (x, y, width) => {
      const [row, column] = [y, x - margin].map((at) => Math.floor(at / cellOf(width)));
      return (
        Math.min(row, column) >= 0 &&
        Math.max(row, column) < size &&
        `${ranks(row)} to ${ranks(column)}: ${formatBytes(bytes[row * size + column])}`
      );
    },
  );
  canvas.className = 'square';
  return section(
    'Traffic',
    `Bytes from the rank of each row to the rank of each column${block > 1 ? `, in blocks of ${block}` : ''}. The darkest cell is ${formatBytes(most)}.`,
    canvas,
  );
}

function usagePlot(title, { used, busiest }, whole) {
  const rows = busiest.map((series) => numbers(series.percents));
  return (
    used > 0 &&
    whole > 0 &&
    make(
      'div',
      {},
      make(
        'h3',
        {},
        used > rows.length
          ? `${title}: the busiest ${rows.length} of ${used} in use`
          : `${title}: ${used} in use`,
      ),
      zoomablePlot({
        begin: 0,
        end: whole,
        format: formatTime,
        rowHeight: 14,
        left: 220,
        names: busiest.map(({ name }) => (name.length > 28 ? `…${name.slice(-27)}` : name)),
        drawRow: (fill, row) =>
          rows[row].forEach((busy, slot) =>
            fill(
              slot * busiest[row].slot_seconds,
              (slot + 1) * busiest[row].slot_seconds,
              shade(busy / 100),
            ),
          ),
        explain: (row, time) =>
          `${busiest[row].name}: ${rows[row][Math.floor(time / busiest[row].slot_seconds)] || 0}% busy`,
      }),
    )
  );
}

function usage({ summary, usage: { links, targets } }) {
  return section(
    'Links and storage',
    links.used + targets.used
      ? 'How busy each is over time.'
      : 'The run used no link and no storage target.',
    links.used + targets.used > 0 &&
      legend([0, 50, 100].map((busy) => [`${busy}% busy`, shade(busy / 100)])),
    usagePlot('Storage targets', targets, summary.predicted_seconds),
    usagePlot('Links', links, summary.predicted_seconds),
  );
}

function inGroups(values, size) {
  return Array.from({ length: values.length / size }, (_, i) =>
    values.slice(i * size, (i + 1) * size),
  );
}

/* A plain layout is one component. */
function componentsOf(call) {
  const all = call.components ?? [
    { begin: 0, stripe_size: call.stripe_size, stripe_count: call.stripe_count },
  ];
  return all.map((component) => ({ end: Infinity, ...component }));
}

function describeStripes({ stripe_size: size, stripe_count: count, on_mdt: onMdt, end }) {
  if (!size) return 'no stripes';
  const stripes = onMdt ? 'on the metadata server' : `${formatBytes(size)} stripes, stripe count ${count}`;
  return end < Infinity ? `${stripes} up to ${formatBytes(end)}` : stripes;
}

function explainStripe(call, offset) {
  const component = componentsOf(call).find(({ end }) => offset < end);
  if (component.on_mdt) return 'on the metadata server';
  const stripe = Math.floor(offset / component.stripe_size);
  return `stripe ${stripe}, in object ${stripe % component.stripe_count} of ${component.stripe_count}`;
}

/* Each stripe has the colour of its object. Stripes too narrow to see are one colour. */
function fillComponent(fill, { stripe_size: size, stripe_count: count }, view, from, to) {
  if (!size || (view.to - view.from) / size > view.pixels / 2) return fill(from, to, '#7c93b2');
  for (
    let stripe = Math.floor(Math.max(from, view.from) / size);
    stripe * size < Math.min(to, view.to);
    stripe++
  ) {
    const hue = 25 + (360 * (stripe % count)) / count;
    fill(
      Math.max(from, stripe * size),
      Math.min(to, (stripe + 1) * size),
      `hsl(${hue}, 62%, ${stripe % 2 ? 66 : 54}%)`,
    );
  }
}

function fillByStripe(fill, call, view, from, to) {
  for (const component of componentsOf(call))
    if (from < component.end && to > component.begin)
      fillComponent(fill, component, view, Math.max(from, component.begin),
        Math.min(to, component.end));
}

function fileMap(call) {
  const aggregators = inGroups(numbers(call.aggregators), 4);
  const domains = inGroups(numbers(call.domains), 3);
  const drawAggregator = (fill, index, view) => {
    const [, begin, end] = aggregators[index];
    const paint = (from, to) =>
      fillByStripe(fill, call, view, Math.max(from, begin), Math.min(to, end));
    const period = call.cycle * call.aggregator_count;
    if (!call.cycle && !domains.length) return paint(begin, end);
    if (!call.cycle)
      return domains
        .filter(([owner]) => owner === index)
        .forEach(([, from, to]) => paint(from, to));
    if ((view.to - view.from) / call.cycle > view.pixels) return fill(begin, end, '#c3cedd');
    for (
      let at = Math.floor(view.from / period) * period + index * call.stride * call.cycle;
      at < view.to;
      at += period
    )
      if (at + call.cycle > begin && at < end) paint(at, at + call.cycle);
  };
  const stripes = componentsOf(call).map(describeStripes).join(', then ');
  const explain = (row, offset) =>
    [
      row > 0 && `rank ${aggregators[row - 1][0]} moves ${formatBytes(aggregators[row - 1][3])}`,
      `offset ${Math.floor(offset)}`,
      call.stripe_size && explainStripe(call, offset),
    ]
      .filter((line) => line)
      .join('\n');
  return make(
    'div',
    {},
    make(
      'p',
      { className: 'note' },
      `Strategy ${call.strategy}; aggregators: ${call.aggregator_count}${call.stride > 1 ? `, one in ${call.stride} shown` : ''}; ${stripes}.`,
    ),
    call.end > call.begin &&
      zoomablePlot({
        begin: call.begin,
        end: call.end,
        format: formatBytes,
        explain,
        names: ['the file', ...aggregators.map(([rank]) => `rank ${rank}`)],
        rowHeight: aggregators.length > 24 ? 6 : 16,
        drawRow: (fill, row, view) =>
          row
            ? drawAggregator(fill, row - 1, view)
            : fillByStripe(fill, call, view, call.begin, call.end),
      }),
  );
}

function redrawAll(within) {
  within.querySelectorAll('canvas').forEach((canvas) => canvas.redraw());
}

function fileMaps({ file_maps: { count, calls } }) {
  if (!count) return section('Collective I/O', 'No call went through aggregators.');
  const holder = make('div', {}, fileMap(calls[0]));
  const choice = make(
    'select',
    { ariaLabel: 'Collective call' },
    calls.map((call) =>
      make(
        'option',
        {},
        `${call.write ? 'Write to' : 'Read from'} ${call.path}, ${call.line}, at ${formatTime(call.seconds)}`,
      ),
    ),
  );
  choice.onchange = () => {
    holder.replaceChildren(fileMap(calls[choice.selectedIndex]));
    redrawAll(holder);
  };
  return section(
    'Collective I/O',
    `The part of the file that each aggregator moves, coloured by storage object once stripes are wide enough to see.${count > calls.length ? ` The first ${calls.length} of ${count} calls.` : ''}`,
    choice,
    holder,
  );
}

/* Why a run's time is not that of its whole work, or undefined. */
function whyUnfinished({ outcome, jobs }) {
  const recorded = jobs.find((job) => job.recorded_outcome)?.recorded_outcome;
  return outcome !== 'ok' ? outcome : recorded && `as recorded: ${recorded}`;
}

function ratio(first, second) {
  if (first === second) return 'takes as long as';
  if (!first || !second) return second < first ? 'is faster than' : 'is slower than';
  return `is ${(Math.max(first, second) / Math.min(first, second)).toFixed(2)} times ${second < first ? 'as fast as' : 'as slow as'}`;
}

function verdict([first, second]) {
  const unfinished = [
    whyUnfinished(first) && `the first did not end well (${whyUnfinished(first)})`,
    whyUnfinished(second) && `the second did not end well (${whyUnfinished(second)})`,
  ].filter((part) => part);
  if (unfinished.length)
    return make('h1', {}, `The runs cannot be compared: ${unfinished.join(', and ')}`);
  return [
    make(
      'h1',
      {},
      `The second run ${ratio(first.predicted_seconds, second.predicted_seconds)} the first`,
    ),
    [first, second].some(endsBeforeDurable) &&
      [first, second].every((summary) => 'durable_seconds' in summary) &&
      make(
        'p',
        {},
        `Until its data is durable, it ${ratio(first.durable_seconds, second.durable_seconds)} the first.`,
      ),
  ];
}

function timesOf(summary) {
  const predicted = formatTime(summary.predicted_seconds);
  if (whyUnfinished(summary)) return [`stopped after ${predicted}`, ''];
  if (summary.durable_error) return [predicted, 'never'];
  return [
    predicted,
    'durable_seconds' in summary ? formatTime(summary.durable_seconds) : 'unknown',
  ];
}

function comparison(runs) {
  const summaries = runs.map((run) => run.summary);
  const longest = Math.max(...summaries.map((summary) => summary.predicted_seconds));
  const causes = Object.keys(CAUSES).filter((cause) =>
    summaries.some((summary) => summary.critical_path.seconds_by_cause[cause] >= longest / 200),
  );
  return make(
    'header',
    { className: 'across' },
    verdict(summaries),
    table(
      ['Run', 'Predicted', 'Durable', 'Critical path'],
      summaries.map((summary, i) => [
        String(i + 1),
        ...timesOf(summary),
        stackedBar(causesOf(summary.critical_path.seconds_by_cause), longest),
      ]),
    ),
    legend(
      causes.map((cause) => [
        `${CAUSES[cause][0]}: ${summaries
          .map((summary) => formatTime(summary.critical_path.seconds_by_cause[cause], 3))
          .join(' → ')}`,
        CAUSES[cause][1],
      ]),
    ),
  );
}

const runs = JSON.parse(document.getElementById('runs').textContent);
document.body.append(
  make(
    'main',
    {
      className: runs.length > 1 ? 'several' : '',
      style: `grid-template-columns:repeat(${runs.length},minmax(0,1fr))`,
    },
    runs.length > 1 && comparison(runs),
    [answer, criticalPath, findings, timeline, usage, fileMaps, traffic].flatMap((part) =>
      runs.map(part),
    ),
  ),
);
redrawAll(document);
addEventListener('resize', () => redrawAll(document));
