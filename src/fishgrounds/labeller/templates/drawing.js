// How labels and guesses look.

const FISHING = 1;
const NOT_FISHING = 0;
const UNLABELLED = -1;

const STYLES = {
  guessedOther: {colour: "#1f6f9f", width: 1, shade: 0, isTentative: true},
  guessedFishing: {colour: "#e07b28", width: 2, shade: 0.2, isTentative: true},
  other: {colour: "#1f6f9f", width: 1.5, shade: 0.12},
  fishing: {colour: "#c9600f", width: 2.5, shade: 0.45},
};

const byId = (id) => document.getElementById(id);

/** What the page shows at a ping: the person's label, or else the model's guess. */
function shownAt(trip, ping) {
  return trip.labels[ping] === UNLABELLED ? trip.guess[ping] : trip.labels[ping];
}

/** A key of STYLES. */
function kindAt(trip, ping) {
  const isFishing = shownAt(trip, ping) === FISHING;
  if (trip.labels[ping] === UNLABELLED) return isFishing ? "guessedFishing" : "guessedOther";
  return isFishing ? "fishing" : "other";
}

function showHeading(trip) {
  byId("vessel").textContent = trip.vessel;
  byId("facts").textContent = fill(TEXT.facts, {
    start: showTime(trip.time[0]),
    end: showTime(trip.time.at(-1)),
    zone: trip.zone,
    pings: trip.time.length.toLocaleString("en"),
  });
}

/** A remark that needs no answer. An empty one hides it. */
function showNotice(text) {
  byId("notice").textContent = text;
  byId("notice").hidden = !text;
}
