// SPDX-License-Identifier: GPL-2.0-only
// Draws the data that sink/html.c put into the page. Text only ever goes in as text nodes.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const RAMP = [[255, 250, 222], [247, 176, 76], [205, 62, 58], [72, 16, 84]];
const COLOURS = ['#3b6fb6', '#d9662b', '#2f9161', '#a346a0', '#8a7a1e', '#1e9bb0', '#c33b55'];
const brief = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 });
const full = new Intl.NumberFormat('en', { maximumFractionDigits: 2, signDisplay: 'negative' });

const unpack = ([label, cluster, isUser, values, estimates, name, command]) =>
	({ label, cluster, isUser, values, estimates,
	   name: name ? [name, command && `(${command})`].filter(Boolean).join(' ') : label });

// The axis has the time that was recorded, since the clock may have been set meanwhile. A pause
// between two runs is shown, but all pauses together take at most a tenth of the axis.
function placeSlots(recorded, key, nameOf = row => row.label) {
	const pauses = recorded.map((slot, i) =>
		i && Math.abs(slot.clock - slot.seconds - recorded[i - 1].clock));
	const isPause = (seconds, i) => seconds > recorded[i].seconds / 2;
	const longest = data.whole.seconds / 10 / pauses.filter(isPause).length;
	let end = 0;

	return recorded.map((slot, i) => {
		const paused = isPause(pauses[i], i);
		const start = end + (paused ? Math.min(pauses[i], longest) : 0);

		end = start + slot.seconds;
		return { start, end, paused, timeOfDay: slot.end - slot.seconds,
			 rows: new Map(slot[key].map(unpack).map(row => [nameOf(row), row])) };
	});
}

// A chart is some rows over time, with the columns that they have.
function chartOf(slots, columns) {
	return { slots, columns, labels: [...new Set(slots.flatMap(slot => [...slot.rows.keys()]))] };
}

const plainSlots = data.slots.filter(slot => !slot.users);
const main = chartOf(placeSlots(plainSlots, 'rows'), data.columns);
const system = chartOf(placeSlots(plainSlots, 'system'), data.systemColumns);
const manyClusters = main.labels.length > 1;
const taskName = row => manyClusters ? `${row.name} on cluster ${row.cluster}` : row.name;
const taskSlots = placeSlots(data.slots.filter(slot => slot.users), 'rows', taskName);
const tasks = { pid: 'processes', tid: 'threads', cgroup: 'cgroups' }[data.whole.kind];
const last = main.slots.at(-1).end;

function add(parent, tag, className, text) {
	const element = parent.appendChild(document.createElement(tag));

	element.className = className ?? '';
	element.textContent = text ?? '';
	return element;
}

// Times of day are in the reader's own zone, which the heading names.
const showsDays = main.slots.at(-1).timeOfDay - main.slots[0].timeOfDay > 86400;
const clock = new Intl.DateTimeFormat('en-GB', {
	...showsDays && { day: 'numeric', month: 'short' }, hour: '2-digit', minute: '2-digit',
	...last < 3600 && { second: '2-digit' }, ...last < 10 && { fractionalSecondDigits: 1 },
});
const stamp = time => new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'long' })
	.format(time * 1000);

function timeOfDay(place) {
	const slot = main.slots.findLast(each => each.start <= place) ?? main.slots[0];

	return clock.format((slot.timeOfDay + place - slot.start) * 1000);
}

const title = (column, unit) => unit ? `${column.name} (${unit})` : column.name;
const rateTitle = column =>
	title(column, column.formula || column.unit.endsWith('/s') ? column.unit : column.unit + '/s');
const valueAt = (slot, label, index) => slot.rows.get(label)?.values[index] ?? null;

function text(row, columns, index, format) {
	const value = row?.values[index] ?? null;
	const mark = columns[index].bound ? '<' : row?.estimates.includes(index) ? '~' : '';

	return value === null ? '-' : mark + format.format(value);
}

function drawHeading() {
	const { machine, command } = data.about;
	const words = Array.isArray(command) ? command.join(' ') : machine?.host;

	document.title = words ? `l2stat: ${words}` : 'l2stat';
	add(document.body, 'h1', '', document.title);
	add(document.body, 'p', 'faint', [
		`${stamp(main.slots[0].timeOfDay)}, ${full.format(data.whole.seconds)} s`, machine?.host,
		machine?.model, machine?.identifier, machine?.kernel && `Linux ${machine.kernel}`,
	].filter(Boolean).join(' \u00b7 '));
}

// Of the slots in which @index was counted, the one with the highest sum over its rows.
function busiestMoment(index) {
	const sumOf = slot => [...slot.rows.values()].reduce((sum, row) => sum + row.values[index], 0);
	const whole = main.slots.filter(slot => slot.end - slot.start > last / main.slots.length / 2);
	const peak = whole.reduce((best, slot) => sumOf(slot) > sumOf(best) ? slot : best, whole[0]);

	if (whole.length < 3 || data.columns[index].formula || !sumOf(peak))
		return null;

	const then = taskSlots.find(slot => slot.end > peak.start + 1e-6)?.rows.values() ?? [];
	const [leader] = [...then].sort((a, b) => b.values[index] - a.values[index]);

	return `${data.columns[index].name} was highest at ${timeOfDay(peak.start)}, with ` +
	       `${brief.format(sumOf(peak))} a second${leader ? `; ${leader.name} had most` : ''}.`;
}

function drawFindings() {
	const findings = [...data.whole.findings, main.labels.length && busiestMoment(data.whole.rankedBy)]
		.filter(Boolean);

	if (findings.length)
		add(document.body, 'h2', '', 'Findings');

	const list = add(document.body, 'ul');

	for (const finding of findings)
		add(list, 'li', '', finding);
	for (const note of data.whole.notes)
		add(document.body, 'p', 'note', note);
}

function shade(share) {
	const place = Math.min(Math.max(share, 0), 1) * (RAMP.length - 1);
	const low = Math.min(Math.floor(place), RAMP.length - 2);

	return `rgb(${RAMP[low].map((c, i) => Math.round(c + (RAMP[low + 1][i] - c) * (place - low)))})`;
}

// Returns the value that has the darkest colour.
function paintHeatMap(canvas, index) {
	const { slots, labels } = main, context = canvas.getContext('2d');
	const x = time => Math.round(time / last * canvas.width);
	let most = 0;

	for (const slot of slots)
		for (const row of slot.rows.values())
			most = Math.max(most, row.values[index]);
	context.clearRect(0, 0, canvas.width, canvas.height);
	for (const slot of slots) {
		labels.forEach((label, y) => {
			const value = valueAt(slot, label, index);

			if (value === null)
				return;
			context.fillStyle = shade(most ? value / most : 0);
			context.fillRect(x(slot.start), y, x(slot.end) - x(slot.start) + 1, 1);
		});
	}
	return most;
}

function drawHeatMap() {
	const { slots, labels } = main;
	const choice = add(add(document.body, 'h2', '', 'Over time'), 'select');
	const grid = add(document.body, 'div', 'heat');
	const canvas = add(grid, 'canvas');
	const hint = 'Point at a cell for its value. Grey has none.';

	choice.ariaLabel = 'What the heat map shows';
	data.columns.forEach(column => add(choice, 'option', '', rateTitle(column)));
	choice.selectedIndex = data.whole.rankedBy;
	grid.style.gridTemplateRows = `repeat(${labels.length}, ${labels.length > 8 ? 14 : 30}px)`;
	canvas.style.gridArea = `1 / 2 / span ${labels.length}`;
	canvas.width = 2048;
	canvas.height = labels.length;
	labels.forEach(label => add(grid, 'div', 'name', label));
	add(grid, 'div');

	const ends = add(grid, 'div', 'ends faint');
	add(ends, 'span', '', timeOfDay(0));
	add(ends, 'span', '', timeOfDay(last));

	const key = add(document.body, 'div', 'key faint');
	const scale = add(key, 'span', 'scale', '0');
	add(scale, 'span', 'ramp').style.background =
		`linear-gradient(to right, ${RAMP.map(colour => `rgb(${colour})`)})`;
	const top = add(scale, 'span');
	add(key, 'span', '', `The map covers ${full.format(last)} s.`);
	const pointed = add(key, 'span', '', hint);

	choice.onchange = () => {
		top.textContent = brief.format(paintHeatMap(canvas, choice.selectedIndex));
	};
	choice.onchange();
	canvas.onmouseleave = () => { pointed.textContent = hint; };
	canvas.onmousemove = event => {
		const time = event.offsetX / canvas.clientWidth * last;
		const label = labels[Math.floor(event.offsetY / canvas.clientHeight * labels.length)];
		const slot = slots.find(each => each.start <= time && time <= each.end);

		pointed.textContent = `${label ?? ''} at ${timeOfDay(time)}: ` +
			text(slot?.rows.get(label), data.columns, choice.selectedIndex, brief);
	};
}

// A value holds from the start of its interval to the end, and nothing is drawn between runs.
function steps({ slots, labels, missing = null }, index) {
	const points = [];

	slots.forEach((slot, i) => {
		const values = labels.map(label => valueAt(slot, label, index) ?? missing);
		const next = slots[i + 1];

		points.push({ slot, xy: [slot.start, ...values] });
		if (!next || next.paused) {
			points.push({ slot, xy: [slot.end, ...values] });
			points.push({ slot, xy: [slot.end, ...values.map(() => null)] });
		}
	});
	return points;
}

const graphs = [];
const colourOf = i => COLOURS[i % COLOURS.length];

// dygraphs would put labels into the page as HTML, so it gets numbers and we keep the legend.
function drawPlot({ plot, legend, chart, index }) {
	const points = steps(chart, index), { labels, columns } = chart;
	const rest = () => {
		legend.replaceChildren();
		if (labels.length > COLOURS.length)
			add(legend, 'span', 'faint', 'Point at a line for its name and value.');
		else
			labels.forEach((label, i) => {
				add(legend, 'span', '', `\u25a0\u00a0${label}\u2003`).style.color = colourOf(i);
			});
	};

	rest();
	graphs.push(new Dygraph(plot, points.map(point => point.xy), {
		labels: ['s', ...labels.map((label, i) => `${i}`)],
		colors: labels.map((label, i) => colourOf(i)),
		legend: 'never', stepPlot: true, includeZero: true, gridLineColor: '#d5d9e0',
		strokeWidth: labels.length > COLOURS.length ? 1 : 1.6,
		highlightSeriesOpts: { strokeWidth: 2.5 },
		axes: {
			x: { axisLabelFormatter: timeOfDay, axisLabelWidth: 90, pixelsPerLabel: 100 },
			y: { axisLabelFormatter: value => brief.format(value) },
		},
		highlightCallback: (event, time, near, row, series) => {
			legend.textContent = `${labels[series]} at ${timeOfDay(time)}: ` +
				text(points[row].slot.rows.get(labels[series]), columns, index, brief);
		},
		unhighlightCallback: rest,
		zoomCallback: (from, to) =>
			graphs.forEach(graph => graph.updateOptions({ dateWindow: [from, to] })),
	}));
}

function drawPlots(chart, indices) {
	const grid = add(document.body, 'div', indices.length > 1 ? 'plots' : '');

	// All boxes first, since a plot takes the width that its box has at that moment.
	indices.map(index => {
		const box = add(grid, 'div'), column = chart.columns[index];

		add(box, 'h3', '', rateTitle(column)).title = column.formula ?? '';
		add(box, 'p', 'faint', column.description);
		return { plot: add(box, 'div', 'plot'), legend: add(box, 'div', 'legend'), chart, index };
	}).forEach(drawPlot);
}

const metricsFirst = columns =>
	[...columns.keys()].sort((a, b) => !columns[a].formula - !columns[b].formula);

// A task has no row in an interval in which it did not run, or was not among the highest.
function drawLeaders() {
	const index = data.whole.rankedBy;
	const labels = data.whole.rows.map(unpack).filter(row => row.isUser)
		.sort((a, b) => b.values[index] - a.values[index]).slice(0, COLOURS.length).map(taskName);

	if (!labels.length)
		return;
	add(document.body, 'h2', '', `The top ${tasks} over time`);
	drawPlots({ slots: taskSlots, labels, columns: data.columns,
		    missing: data.columns[index].formula ? null : 0 }, [index]);
}

function drawTable(heading, rows, columns, rankedBy) {
	const hasTasks = rows.some(row => row.isUser);
	const isPart = row => row.label !== 'total' && (row.isUser || !hasTasks);
	const size = row => row.values[rankedBy];
	const most = Math.max(...rows.filter(isPart).map(size));

	add(document.body, 'h2', '', heading);

	const table = add(add(document.body, 'div', 'scrolls'), 'table'), head = add(table, 'tr');

	['', ...hasTasks ? ['cluster'] : [], '', ...columns.map(column => title(column, column.unit))]
		.forEach(name => add(head, 'th', '', name));
	for (const row of rows) {
		const isSum = !isPart(row) && row.label !== 'other';
		const line = add(table, 'tr', isSum ? 'sum' : hasTasks ? 'task' : '');

		add(line, 'td', '', row.name).title = row.label;
		if (hasTasks)
			add(line, 'td', '', row.cluster);
		add(add(line, 'td'), 'div', 'bar').style.width =
			`${isPart(row) && most > 0 ? 100 * Math.max(size(row), 0) / most : 0}px`;
		columns.forEach((column, i) => add(line, 'td', '', text(row, columns, i, full)));
	}
	if (rows.some(row => row.estimates.some(index => !columns[index].bound)))
		add(document.body, 'p', 'faint',
		    '~ estimated: counted for only part of the time, or on only some CPUs');
}

drawHeading();
drawFindings();
drawLeaders();
if (main.labels.length && data.columns.length) {
	drawHeatMap();
	add(document.body, 'h2', '', 'Each metric and event');
	add(document.body, 'p', 'faint', 'Drag to zoom, and double-click to see all again.');
	drawPlots(main, metricsFirst(data.columns));
}
if (system.labels.length) {
	add(document.body, 'h2', '', 'The system cache and memory');
	drawPlots(system, metricsFirst(system.columns));
	drawTable('The system, over the whole recording', data.whole.system.map(unpack),
		  system.columns, 0);
}
if (data.columns.length)
	drawTable(tasks ? `The top ${tasks}` : 'The whole recording', data.whole.rows.map(unpack),
		  data.columns, data.whole.rankedBy);
if (data.whole.hidden)
	add(document.body, 'p', 'faint', `${data.whole.hidden} smaller rows are not shown.`);
if (!tasks)
	add(document.body, 'p', 'faint', 'To see the top processes, record with --by process.');
add(document.body, 'p', 'faint', data.about.origins);
