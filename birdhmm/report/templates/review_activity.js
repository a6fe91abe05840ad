// Activity charts. They show detections per hour of audio, as recorders seldom run all the time.
// `counts` has one number for each of `survey.hours`, which are [day, hour, seconds recorded].

const DAY_MS = 86400000;
const HOURS = [...Array(24).keys()];
const days = surveyDays();

// Days with no recording get a column too, unless the gap is long (a clock left at 1970, say).
function surveyDays() {
  const recorded = [...new Set(survey.hours.map(([day]) => day))];
  return recorded.flatMap((day, index) => {
    const gap = (Date.parse(recorded[index + 1]) - Date.parse(day)) / DAY_MS;
    return Array.from({ length: gap <= 14 ? gap : 1 }, (_, offset) =>
      new Date(Date.parse(day) + offset * DAY_MS).toISOString().slice(0, 10));
  });
}

function rateCell(label, count, seconds) {
  const text = `${label}: ${counted(count, "detection")} in ${+(seconds / 60).toFixed(1)} min`;
  return { text, seconds, rate: seconds ? (3600 * count) / seconds : 0 };
}

function hourOfDayCells(counts) {
  const totals = HOURS.map(() => [0, 0]);
  survey.hours.forEach(([, hour, seconds], index) => {
    totals[hour][0] += counts[index];
    totals[hour][1] += seconds;
  });
  return totals.map((total, hour) => rateCell(`${twoDigits(hour)}:00`, ...total));
}

// A few seconds that spill into the next hour give a wild rate, which must not set the scale.
function topRate(cells) {
  const longest = cells.reduce((most, cell) => Math.max(most, cell.seconds), 0);
  const solid = cells.filter((cell) => cell.seconds >= longest / 20 && cell.rate);
  return (solid.length ? solid : cells).reduce((most, cell) => Math.max(most, cell.rate), 0) || 1;
}

function hourStrip(counts) {
  const cells = hourOfDayCells(counts);
  const top = topRate(cells);
  const bars = cells.map((cell, hour) => {
    const height = cell.seconds ? 1 + 19 * Math.min(cell.rate / top, 1) : 0;
    const place = { x: 6 * hour, y: 20 - height, width: 5, height };
    return svg("rect", { class: "heat", ...place }, svg("title", {}, cell.text));
  });
  const base = svg("path", { class: "unrecorded", d: "M0 20.5H144" });
  return svg("svg", { width: 144, height: 21 }, base, bars);
}

function activityChart(counts, width, rowHeight) {
  if (!survey.hours.length) {
    return html("p", { class: "note" }, "No recording tells when it started, in its name or its metadata, so there is no clock time.");
  }
  const left = 38, barsWidth = width / 8, height = 24 * rowHeight;
  const step = Math.min((width - left - barsWidth - 10) / days.length, 80);
  const right = left + step * days.length;
  const column = new Map(days.map((day, index) => [day, left + index * step]));
  const cells = survey.hours.map(([day, hour, seconds], index) =>
    ({ day, hour, ...rateCell(`${day} ${twoDigits(hour)}:00`, counts[index], seconds) }));
  const top = topRate(cells), gap = step > 5 ? 1 : 0;
  const squares = cells.map((cell) => svg("rect", {
    class: "heat", x: column.get(cell.day), y: cell.hour * rowHeight,
    width: step - gap, height: rowHeight - gap,
    opacity: cell.rate ? 0.22 + 0.78 * Math.min(cell.rate / top, 1) : 0.1,
  }, svg("title", {}, cell.text)));
  const totals = hourOfDayCells(counts), topTotal = topRate(totals);
  const bars = totals.map((cell, hour) => svg("rect", {
    class: "heat", x: right + 8, y: hour * rowHeight,
    width: barsWidth * Math.min(cell.rate / topTotal, 1), height: rowHeight - 1,
  }, svg("title", {}, cell.text)));
  const hourLabels = [0, 6, 12, 18].map((hour) =>
    svg("text", { x: 0, y: hour * rowHeight + 9 }, `${twoDigits(hour)}:00`));
  const dayLabels = days
    .filter((day, index) => index % Math.ceil(80 / step) === 0 && column.get(day) + 70 < width)
    .map((day) => svg("text", { x: column.get(day), y: height + 14 }, day));
  const frame = svg("rect", { class: "unrecorded", x: left, y: 0, width: right - left, height });
  return html("div", {},
    svg("svg", { viewBox: `0 -1 ${width} ${height + 20}`, role: "img", "aria-label": "Activity by hour and day" },
      frame, squares, bars, hourLabels, dayLabels),
    html("p", { class: "note" }, "0 ", html("span", { class: "legend" }),
      ` ${thousands(+top.toPrecision(2))} detections per hour of audio; blank where nothing was recorded. Bars: all days together. ${clockNote}`));
}
