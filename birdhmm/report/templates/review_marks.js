// The user's marks: keeping them, exporting them, and the precision that they imply.

const STORAGE_PREFIX = "birdhmm-mark:";
const allClips = survey.species.flatMap((species) => species.clips);
const marks = new Map(); // From a detection's key to {verdict, line, channel, folder}.
const verdictOf = (clip) => marks.get(clip.key)?.verdict;

function withStorage(action) {
  try {
    action(localStorage);
  } catch {
    byId("unsaved").hidden = false;
  }
}

// Browsers share one storage among all local pages. A mark belongs here if its detection is on
// this page, or if it was made on an earlier page of this folder.
function loadMarks() {
  const shown = new Set(allClips.map((clip) => clip.key));
  withStorage((storage) => {
    marks.clear();
    for (const name of Object.keys(storage).filter((name) => name.startsWith(STORAGE_PREFIX))) {
      const key = name.slice(STORAGE_PREFIX.length);
      const mark = JSON.parse(storage.getItem(name));
      if (shown.has(key) || mark.folder === survey.folder) marks.set(key, mark);
    }
  });
}

function setMark(clip, verdict) {
  const name = STORAGE_PREFIX + clip.key;
  const mark = { verdict, line: clip.markLine, channel: clip.channel, folder: survey.folder };
  if (verdict) marks.set(clip.key, mark);
  else marks.delete(clip.key);
  withStorage((storage) =>
    verdict ? storage.setItem(name, JSON.stringify(mark)) : storage.removeItem(name));
}

function exportMarks() {
  // This page knows where its recordings are now.
  const clipsNow = new Map(allClips.map((clip) => [clip.key, clip]));
  const lines = [...marks].map(([key, { line, verdict, channel }]) => {
    const now = clipsNow.get(key) ?? { markLine: line, channel };
    return `${now.markLine}${verdict},${now.channel ?? ""}\n`;
  });
  const file = new Blob([survey.markHeader, ...lines.sort()], { type: "text/csv" });
  html("a", { href: URL.createObjectURL(file), download: "marks.csv" }).click();
}

// One row per threshold, from the highest down.
function precisionRows(species) {
  const strata = [];
  return species.strata.map(([tenth, count]) => {
    const verdicts = species.clips.filter((c) => c.tenth === tenth).map(verdictOf).filter(Boolean);
    const right = verdicts.filter((verdict) => verdict === "right").length;
    strata.push({ count, marked: verdicts.length, right });
    return {
      threshold: Math.max(tenth / 10, survey.minConfidence),
      kept: sum(strata.map((stratum) => stratum.count)),
      marked: sum(strata.map((stratum) => stratum.marked)),
      estimate: strata.every((stratum) => stratum.marked) ? stratifiedShare(strata) : null,
    };
  });
}

// The weighted share, and Wilson's interval at the size of a plain random sample that would be
// as precise. Once every detection is marked, the interval closes.
function stratifiedShare(strata) {
  const total = sum(strata.map((s) => s.count));
  const share = sum(strata.map((s) => (s.count * s.right) / s.marked)) / total;
  const inverseSize = sum(strata.map((s) => (s.count / total) ** 2 * (1 / s.marked - 1 / s.count)));
  const z = 1.96 ** 2 * inverseSize;
  const centre = (share + z / 2) / (1 + z);
  const half = Math.sqrt(z * share * (1 - share) + z ** 2 / 4) / (1 + z);
  return { share, low: Math.max(centre - half, 0), high: Math.min(centre + half, 1) };
}
