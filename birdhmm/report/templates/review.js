// The two views, the overview and one species, and the keys that drive them.

const player = new Audio();
let species = null; // Null in the overview.
let current = 0; // Among the species' clips.

const cards = () => [...byId("cards").children];
const linkTo = (entry) => `#${encodeURIComponent(entry.name)}`;
const progress = (entry) => `${entry.clips.filter(verdictOf).length}/${entry.clips.length}`;

function showView() {
  player.pause();
  species = survey.species.find((entry) => location.hash === linkTo(entry)) ?? null;
  byId("overview").hidden = Boolean(species);
  byId("species").hidden = !species;
  scrollTo(0, 0);
  if (species) {
    byId("species-name").textContent = species.name;
    byId("species-note").textContent = `${counted(species.detections, "detection")} in ` +
      `${counted(species.recordings, "recording")}, ${species.clips.length} of them here to review`;
    byId("cards").replaceChildren(...species.clips.map(card));
    byId("activity").replaceChildren(activityChart(species.byHour, 316, 6));
    select(Math.max(species.clips.findIndex((clip) => !verdictOf(clip)), 0));
  }
  showMarks();
  byId("menu").querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
}

function showMarks() {
  byId("export").textContent = `Export ${counted(marks.size, "mark")}`;
  byId("export").disabled = !marks.size;
  [null, ...survey.species].forEach((entry, index) => {
    const link = byId("menu").children[index];
    link.ariaCurrent = String(entry === species);
    if (entry) link.lastChild.textContent = progress(entry);
  });
  if (!species) return byId("summary")?.replaceChildren(...survey.species.map(summaryRow));
  byId("precision").replaceChildren(...precisionRows(species).map(precisionRow));
  cards().forEach((node, index) => {
    const verdict = verdictOf(species.clips[index]);
    if (verdict) node.dataset.verdict = verdict;
    else delete node.dataset.verdict;
    for (const button of node.querySelectorAll("button[value]")) {
      button.ariaPressed = String(button.value === verdict);
    }
  });
}

function summaryRow(entry) {
  const estimate = precisionRows(entry).at(-1)?.estimate;
  const timed = survey.hours.length
    ? [numberCell(thousands(entry.days)), html("td", { class: "strip" }, hourStrip(entry.byHour))] : [];
  return html("tr", {},
    html("td", { class: "name" }, html("a", { href: linkTo(entry) }, entry.name)),
    [entry.detections, entry.recordings].map(thousands).map(numberCell), timed,
    [entry.best.toFixed(2), progress(entry), estimate ? percent(estimate.share) : "–"].map(numberCell));
}

function precisionRow({ threshold, kept, marked, estimate }) {
  const figures = estimate
    ? [percent(estimate.share), `${Math.round(100 * estimate.low)}–${percent(estimate.high)}`]
    : ["–", "–"];
  return html("tr", {}, html("td", {}, String(threshold)),
    [thousands(kept), thousands(marked), ...figures].map(numberCell));
}

function card(clip, index) {
  const node = byId("card").content.firstElementChild.cloneNode(true);
  const part = (name) => node.querySelector(`.${name}`);
  const { row } = clip;
  const offset = `${Math.floor(row.start_s / 60)}:${twoDigits(Math.floor(row.start_s % 60))}`;
  const clock = row.timestamp && ` · ${row.timestamp.slice(0, 19).replace("T", " ")}`;
  part("confidence").textContent = row.confidence.toFixed(2);
  part("place").textContent = row.file.split(/[\\/]/).slice(-2).join("/");
  part("place").title = row.file;
  part("time").textContent = `${(row.end_s - row.start_s).toFixed(1)} s at ${offset}${clock}`;
  if (clip.problem) part("picture").replaceWith(html("p", { class: "problem name" }, clip.problem));
  else drawPicture(part("picture"), clip);
  node.addEventListener("click", ({ target }) => {
    if (index !== current) select(index);
    if (target.value) mark(verdictOf(clip) === target.value ? null : target.value);
    else if (target.closest(".picture, .play")) playOrStop();
  });
  return node;
}

function drawPicture(picture, { row, image, startS, lengthS, topHz }) {
  const share = (part, whole) => `${(100 * part) / whole}%`;
  picture.querySelector("img").src = image;
  Object.assign(picture.querySelector(".box").style, {
    left: share(row.start_s - startS, lengthS),
    width: share(row.end_s - row.start_s, lengthS),
    bottom: share(row.low_hz, topHz),
    height: share(row.high_hz - row.low_hz, topHz),
  });
  const stepHz = [500, 1000, 2000].find((step) => topHz <= 6 * step) ?? 4000;
  for (let hz = stepHz; hz < topHz; hz += stepHz) {
    const label = `${hz / 1000}${hz + stepHz < topHz ? "" : " kHz"}`;
    picture.append(html("span", { class: "tick", style: `bottom: ${share(hz, topHz)}` }, label));
  }
  picture.append(html("span", { class: "tick length" }, `${lengthS.toFixed(1)} s`));
}

function select(index) {
  player.pause();
  current = index;
  cards().forEach((node, other) => node.classList.toggle("current", other === index));
  cards()[index]?.scrollIntoView({ block: "nearest" });
}

function move(step) {
  if (!species.clips[current + step]) return;
  select(current + step);
  if (byId("autoplay").checked) playOrStop();
}

function mark(verdict) {
  if (species.clips[current]) setMark(species.clips[current], verdict);
  showMarks();
}

function playOrStop() {
  const clip = species.clips[current];
  if (!player.paused || !clip?.sound) return player.pause();
  const playhead = cards()[current].querySelector(".playhead");
  const follow = () => {
    playhead.hidden = player.paused || clip !== species?.clips[current];
    playhead.style.left = `${(100 * player.currentTime) / clip.lengthS}%`;
    if (!playhead.hidden) requestAnimationFrame(follow);
  };
  player.src = clip.sound;
  player.play().then(follow, () => {}); // Moving on quickly cancels a sound before it starts.
}

function turnPage(step) {
  const entry = survey.species[survey.species.indexOf(species) + step];
  if (entry || step < 0) location.hash = entry ? linkTo(entry) : "";
}

const PAGE_KEYS = new Map([["n", () => turnPage(1)], ["p", () => turnPage(-1)]]);
const CLIP_KEYS = new Map([
  ["r", () => { mark("right"); move(1); }],
  ["w", () => { mark("wrong"); move(1); }],
  ["u", () => mark(null)],
  [" ", playOrStop],
  ["arrowright", () => move(1)],
  ["arrowleft", () => move(-1)],
]);

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const action = PAGE_KEYS.get(key) ?? (species && CLIP_KEYS.get(key));
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === " " && event.target.id === "autoplay") return;
  event.preventDefault();
  // A key held down would mark detections unseen.
  if (!event.repeat || key.startsWith("arrow")) action();
});
// Space should play, not press whatever was last clicked.
addEventListener("click", (event) => event.detail && document.activeElement.blur());
addEventListener("hashchange", showView);
addEventListener("storage", () => { loadMarks(); showMarks(); }); // From another tab.
byId("export").addEventListener("click", exportMarks);

byId("menu").append(...survey.species.map((entry) =>
  html("a", { href: linkTo(entry), title: entry.name },
    html("span", { class: "clipped" }, entry.name), html("small", {}))));
const allCounts = survey.hours.map((_, index) => sum(survey.species.map((s) => s.byHour[index])));
byId("all-activity")?.append(activityChart(allCounts, 1060, 8));
loadMarks();
showView();
