// SPDX-License-Identifier: GPL-2.0-only
// Draws the data that sink/html.c put into the page. Text only ever goes in as text nodes.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const RAMP = [[255, 250, 222], [247, 176, 76], [205, 62, 58], [72, 16, 84]];
const COLOURS = ['#3b6fb6', '#d9662b', '#2f9161', '#a346a0', '#8a7a1e', '#1e9bb0', '#c33b55'];
const brief = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 });
const full = new Intl.NumberFormat('en', { maximumFractionDigits: 2, signDisplay: 'negative' });

const unpack = ([label, cluster, isUser, values, estimates]) =>
	({ label, cluster, isUser, values, estimates });

// The axis has the time that was recorded, since the clock may have been set meanwhile. A pause
// between two runs is shown, but all pauses together take at most a tenth of the axis.
function placeSlots() {
	const pauses = data.slots.map((slot, i) =>
		i && Math.abs(slot.clock - slot.seconds - data.slots[i - 1].clock));
	const isPause = (seconds, i) => seconds > data.slots[i].seconds / 2;
	const longest = data.whole.seconds / 10 / pauses.filter(isPause).length;
	let end = 0;

	return data.slots.map((slot, i) => {
		const paused = isPause(pauses[i], i);
		const start = end + (paused ? Math.min(pauses[i], longest) : 0);

		end = start + slot.seconds;
		return { start, end, paused, timeOfDay: slot.end - slot.seconds,
			 rows: new Map(slot.rows.map(row => [row[0], unpack(row)])) };
	});
}

const slots = placeSlots();
const labels = [...new Set(slots.flatMap(slot => [...slot.rows.keys()]))];
const first = slots[0].start, last = slots[slots.length - 1].end;

function add(parent, tag, className, text) {
	const element = parent.appendChild(document.createElement(tag));

	element.className = className ?? '';
	element.textContent = text ?? '';
	return element;
}

const stamp = time => new Date(time * 1000).toISOString().replace('T', ' ').slice(0, 19) + ' UTC';
const title = (column, unit) => unit ? `${column.name} (${unit})` : column.name;
const rateTitle = column =>
	title(column, column.formula || column.unit.endsWith('/s') ? column.unit : column.unit + '/s');
const valueAt = (slot, label, index) => slot.rows.get(label)?.values[index] ?? null;

function text(row, index, format) {
	const value = row?.values[index] ?? null;

	return value === null ? '-' : (row.estimates.includes(index) ? '~' : '') + format.format(value);
}

function drawHeading() {
	const { machine, command, origins } = data.about;
	const words = Array.isArray(command) ? command.join(' ') : machine?.host;

	document.title = words ? `l2stat: ${words}` : 'l2stat';
	add(document.body, 'h1', '', document.title);
	add(document.body, 'p', 'faint', [
		`${stamp(slots[0].timeOfDay)}, ${full.format(data.whole.seconds)} s`, machine?.host, machine?.model,
		machine?.identifier, machine?.kernel && `Linux ${machine.kernel}`,
	].filter(Boolean).join(' \u00b7 '));
	add(document.body, 'p', 'faint', origins);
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
	const context = canvas.getContext('2d');
	const x = time => Math.round((time - first) / (last - first) * canvas.width);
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
	add(ends, 'span', '', '0 s');
	const pointed = add(ends, 'span', '', hint);
	const scale = add(ends, 'span', '', '0');
	add(scale, 'span', 'ramp').style.background =
		`linear-gradient(to right, ${RAMP.map(colour => `rgb(${colour})`)})`;
	const top = add(scale, 'span');
	add(ends, 'span', '', `${full.format(last - first)} s`);

	choice.onchange = () => {
		top.textContent = brief.format(paintHeatMap(canvas, choice.selectedIndex));
	};
	choice.onchange();
	canvas.onmouseleave = () => { pointed.textContent = hint; };
	canvas.onmousemove = event => {
		const time = first + event.offsetX / canvas.clientWidth * (last - first);
		const label = labels[Math.floor(event.offsetY / canvas.clientHeight * labels.length)];
		const slot = slots.find(each => each.start <= time && time <= each.end);

		pointed.textContent = `${label ?? ''} at ${full.format(time - first)} s: ` +
			text(slot?.rows.get(label), choice.selectedIndex, brief);
	};
}

// A value holds from the start of its interval to the end, and nothing is drawn between runs.
function steps(index) {
	const points = [];

	slots.forEach((slot, i) => {
		const values = labels.map(label => valueAt(slot, label, index));
		const next = slots[i + 1];

		points.push({ slot, xy: [slot.start - first, ...values] });
		if (!next || next.paused) {
			points.push({ slot, xy: [slot.end - first, ...values] });
			points.push({ slot, xy: [slot.end - first, ...values.map(() => null)] });
		}
	});
	return points;
}

const colourOf = i => COLOURS[i % COLOURS.length];

// dygraphs would put labels into the page as HTML, so it gets numbers and we keep the legend.
function drawPlot({ plot, legend, index }, all) {
	const points = steps(index);
	const rest = () => {
		legend.replaceChildren();
		if (labels.length > COLOURS.length)
			add(legend, 'span', 'faint', 'Point at a line for its name and value.');
		else
			labels.forEach((label, i) => {
				add(legend, 'span', '', `\u25a0 ${label}\u2003`).style.color = colourOf(i);
			});
	};

	rest();
	all.push(new Dygraph(plot, points.map(point => point.xy), {
		labels: ['s', ...labels.map((label, i) => `${i}`)],
		colors: labels.map((label, i) => colourOf(i)),
		legend: 'never', stepPlot: true, includeZero: true, gridLineColor: '#d5d9e0',
		strokeWidth: labels.length > COLOURS.length ? 1 : 1.6,
		highlightSeriesOpts: { strokeWidth: 2.5 },
		axes: {
			x: { axisLabelFormatter: value => `${full.format(value)} s` },
			y: { axisLabelFormatter: value => brief.format(value) },
		},
		highlightCallback: (event, time, near, row, series) => {
			legend.textContent = `${labels[series]} at ${full.format(time)} s: ` +
				text(points[row].slot.rows.get(labels[series]), index, brief);
		},
		unhighlightCallback: rest,
		zoomCallback: (from, to) =>
			all.forEach(graph => graph.updateOptions({ dateWindow: [from, to] })),
	}));
}

function drawPlots() {
	add(document.body, 'h2', '', 'Each metric and event');
	add(document.body, 'p', 'faint', 'Drag to zoom, and double-click to see all again.');

	const grid = add(document.body, 'div', 'plots'), all = [];
	const metricsFirst = [...data.columns.entries()]
		.sort(([, a], [, b]) => !a.formula - !b.formula);

	// All boxes first, since a plot takes the width that its box has at that moment.
	metricsFirst.map(([index, column]) => {
		const box = add(grid, 'div');

		add(box, 'h3', '', rateTitle(column)).title = column.formula ?? '';
		add(box, 'p', 'faint', column.description);
		return { plot: add(box, 'div', 'plot'), legend: add(box, 'div', 'legend'), index };
	}).forEach(place => drawPlot(place, all));
}

function drawTable() {
	const rows = data.whole.rows.map(unpack), hasUsers = rows.some(row => row.isUser);
	const isPart = row => row.label !== 'total' && (row.isUser || !hasUsers);
	const size = row => row.values[data.whole.rankedBy];
	const most = Math.max(...rows.filter(isPart).map(size));

	add(document.body, 'h2', '', hasUsers ? 'Top users' : 'The whole recording');

	const table = add(add(document.body, 'div', 'scrolls'), 'table'), head = add(table, 'tr');

	[hasUsers ? 'user' : '', ...hasUsers ? ['cluster'] : [], '',
	 ...data.columns.map(column => title(column, column.unit))]
		.forEach(name => add(head, 'th', '', name));
	for (const row of rows) {
		const isSum = !isPart(row) && row.label !== 'other';
		const line = add(table, 'tr', isSum ? 'sum' : hasUsers ? 'user' : '');

		add(line, 'td', '', row.label);
		if (hasUsers)
			add(line, 'td', '', row.cluster);
		add(add(line, 'td'), 'div', 'bar').style.width =
			`${isPart(row) && most > 0 ? 100 * Math.max(size(row), 0) / most : 0}px`;
		data.columns.forEach((column, i) => add(line, 'td', '', text(row, i, full)));
	}
	if (data.whole.hidden)
		add(document.body, 'p', 'faint', `${data.whole.hidden} smaller rows are not shown.`);
	if (rows.some(row => row.estimates.length))
		add(document.body, 'p', 'faint',
		    '~ estimated: counted for only part of the time, or on only some CPUs');
	if (!hasUsers)
		add(document.body, 'p', 'faint', 'To see the top users, record with --by process.');
}

drawHeading();
if (labels.length) {
	drawHeatMap();
	drawPlots();
}
drawTable();
