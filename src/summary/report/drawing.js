/* What the report's sections share: elements, units, and plots that zoom and explain themselves. */
/* exported make, numbers, formatTime, formatBytes, percent, shade, plot, zoomablePlot, drawLabel */
'use strict';

const PLOT = { left: 78, right: 8, axis: 22 };

/* Children that are strings become text, so nothing from a run is ever read as markup. */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child));
  return element;
}

function numbers(text) {
  return text.trim() ? text.trim().split(' ').map(Number) : [];
}

function scaled(value, units, base, digits) {
  let unit = 0;
  while (unit + 1 < units.length && Math.abs(value) >= base ** (unit + 1)) unit++;
  return `${Number((value / base ** unit).toPrecision(digits))} ${units[unit]}`;
}

function formatTime(seconds, digits = 4) {
  return seconds ? scaled(seconds * 1e9, ['ns', 'µs', 'ms', 's'], 1000, digits) : '0';
}

function formatBytes(bytes, digits = 4) {
  return scaled(bytes, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'], 1024, digits);
}

function percent(part, whole) {
  return `${Math.round((100 * part) / whole)}%`;
}

/* From near white at 0 to deep blue at 1. */
function shade(level) {
  return `hsl(${205 + 15 * level}, ${55 + 25 * level}%, ${95 - 67 * Math.min(level, 1)}%)`;
}

function drawLabel(pen, text, x, y, align) {
  pen.fillStyle = '#566070';
  pen.textAlign = align;
  pen.fillText(text, x, y);
}

const tip = make('div', { className: 'tip', hidden: true });
document.body.append(tip);

function showTip(event, text) {
  tip.hidden = !text;
  tip.textContent = text || '';
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${event.clientY + 16}px`;
}

/* `draw(pen, width)` paints it, and `explain(x, y, width)` gives the text for a point. */
function plot(heightFor, draw, explain) {
  const canvas = make('canvas', {});
  canvas.redraw = () => {
    const width = canvas.clientWidth;
    const height = heightFor(width);
    canvas.style.height = `${height}px`;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '11px system-ui, sans-serif';
    pen.textBaseline = 'middle';
    draw(pen, width);
  };
  canvas.onpointermove = (event) =>
    showTip(event, explain(event.offsetX, event.offsetY, canvas.clientWidth));
  canvas.onpointerleave = (event) => showTip(event, '');
  return canvas;
}

function drawAxis(pen, view, format, width, top) {
  const rough = (view.to - view.from) / Math.max(2, width / 130);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step =
    format === formatBytes
      ? 2 ** Math.ceil(Math.log2(rough))
      : power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const digits = Math.min(15, Math.max(4, 2 + Math.ceil(Math.log10(view.to / step))));
  for (let tick = Math.ceil(view.from / step); tick * step <= view.to; tick++) {
    const x = view.x(tick * step);
    drawLabel(pen, format(tick * step, digits), x, top + 13, x > width - 40 ? 'right' : 'center');
    pen.fillRect(x, top, 1, 4);
  }
}

function enableZoom(canvas, view, update) {
  const move = (from, span) => {
    const width = Math.min(Math.max(span, (view.end - view.begin) * 1e-9), view.end - view.begin);
    view.from = Math.min(Math.max(from, view.begin), view.end - width);
    view.to = view.from + width;
    update();
  };
  const zoom = (factor, about = (view.from + view.to) / 2) =>
    move(about - (about - view.from) * factor, (view.to - view.from) * factor);
  canvas.addEventListener('wheel', (event) => {
    event.preventDefault();
    zoom(event.deltaY < 0 ? 0.8 : 1.25, view.at(event.offsetX));
  });
  canvas.addEventListener('pointermove', (event) => {
    if (event.buttons)
      move(view.from - (view.at(event.movementX) - view.at(0)), view.to - view.from);
  });
  return [
    ['Zoom in', 0.5],
    ['Zoom out', 2],
    ['Show all', 1e12],
  ].map(([label, factor]) => make('button', { onclick: () => zoom(factor) }, label));
}

/* Rows over one axis. `drawRow(fill, row, view)` calls fill(from, to, colour) in the axis's units,
 * and `explain(row, position)` gives the text for a point. */
function zoomablePlot({
  begin,
  end,
  format,
  names,
  rowHeight,
  drawRow,
  explain,
  left = PLOT.left,
}) {
  const view = { begin, end, from: begin, to: end, pixels: 1 };
  view.x = (value) => left + ((value - view.from) / (view.to - view.from)) * view.pixels;
  view.at = (x) => view.from + ((x - left) / view.pixels) * (view.to - view.from);
  const shown = make('output', {});
  const draw = (pen, width) => {
    view.pixels = width - left - PLOT.right;
    shown.textContent = `${format(view.from, 6)} to ${format(view.to, 6)}`;
    names.forEach((name, row) => {
      const top = row * rowHeight;
      if (row % Math.ceil(13 / rowHeight) === 0)
        drawLabel(pen, name, left - 6, Math.max(6, top + rowHeight / 2), 'right');
      drawRow(
        (from, to, colour) => {
          if (to <= view.from || from >= view.to) return;
          const x = Math.round(view.x(Math.max(from, view.from)));
          pen.fillStyle = colour;
          pen.fillRect(
            x,
            top,
            Math.round(view.x(Math.min(to, view.to))) - x,
            rowHeight - (rowHeight > 4),
          );
        },
        row,
        view,
      );
    });
    drawAxis(pen, view, format, width, names.length * rowHeight);
  };
  const canvas = plot(
    () => names.length * rowHeight + PLOT.axis,
    draw,
    (x, y) =>
      x >= left &&
      y >= 0 &&
      y < names.length * rowHeight &&
      explain(Math.floor(y / rowHeight), view.at(x)),
  );
  canvas.className = 'zoomable';
  return make('div', {}, enableZoom(canvas, view, canvas.redraw), shown, canvas);
}
