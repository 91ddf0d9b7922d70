// The page's actions. The server holds the labels: the page shows a change only once it has been saved.

const PENS = {fishing: FISHING, notFishing: NOT_FISHING, erase: UNLABELLED};
const KEYS = {
  enter: "accept", arrowright: "next", arrowleft: "previous", z: "undo", r: "retrain", f: "fishing", n: "notFishing",
  x: "erase", "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", 0: "wholeTrip", escape: "cancel",
};
const token = new URLSearchParams(location.search).get("token");
const button = (action) => document.querySelector(`[data-action=${action}]`);

const track = new TrackMap(document.querySelector(".map")), timeline = new Timeline(byId("timeline"));
const undoable = [];
let fleet, trip, pen, waiting = 0, turn = Promise.resolve();

class Refusal extends Error {}

async function ask(path, body) {
  const headers = {"Authorization": `Bearer ${token}`, "Content-Type": "application/json"};
  const response = await fetch(path, {headers, ...(body && {method: "POST", body: JSON.stringify(body)})}).catch(() => null);
  if (!response) throw new Refusal(TEXT.unreachable);
  if (!response.ok) throw new Refusal(await response.text());
  return response.json();
}

function warn(text) {
  Object.assign(byId("message"), {textContent: text, hidden: !text});
}

function report(error) {
  if (!(error instanceof Refusal)) console.error(error);
  warn(error.message);
}

/** Run actions one after another, so that quick hands cannot overtake a save. */
function inTurn(action) {
  document.body.setAttribute("aria-busy", ++waiting > 0);
  turn = turn.then(action).catch(report).finally(() => {
    button("undo").disabled = !undoable.length;
    document.body.setAttribute("aria-busy", --waiting > 0);
  });
}

/** As `inTurn`, but dropped if another trip is open by then: nobody has looked at that one. */
function onThisTrip(action) {
  const seen = trip;
  inTurn(() => seen && trip === seen && action());
}

function showFleet(latest) {
  fleet = latest;
  listTrips(fleet, trip?.id, (id) => inTurn(() => openTrip(id)));
  if (!button("retrain").disabled) showTraining(fleet);
}

async function openTrip(id) {
  trip = await ask(`/trips/${id}`);
  byId("vessel").textContent = trip.vessel;
  const [start, end] = [trip.time[0], trip.time.at(-1)].map(showTime);
  byId("facts").textContent = fill(TEXT.facts, {start, end, zone: trip.zone, pings: trip.time.length.toLocaleString("en")});
  warn(trip.isUnjudged ? TEXT.unlike : "");
  track.open(trip);
  timeline.open(trip);
  showFleet(trip.fleet);
}

function recolour() {
  timeline.colour();
  track.colour();
}

/** Save runs of [first, last, label] on top of the labels of `revision`. False if they have changed since. */
async function save(runs, revision) {
  byId("saved").textContent = TEXT.saving;
  const answer = await ask(`/trips/${trip.id}/labels`, {runs, revision}).finally(() => { byId("saved").textContent = ""; });
  Object.assign(trip, {labels: answer.labels, revision: answer.revision});
  recolour();
  showFleet(answer.fleet);
  warn(answer.conflict ?? "");
  if (!answer.conflict) byId("saved").textContent = fill(TEXT.saved, fleet);
  return !answer.conflict;
}

async function change(first, last, labelAt) {
  const before = findRuns(first, last, (ping) => trip.labels[ping]);
  const isSaved = await save(findRuns(first, last, labelAt), trip.revision);
  if (isSaved) undoable.push({id: trip.id, runs: before, revision: trip.revision});
  return isSaved;
}

async function undo() {
  const last = undoable.at(-1);
  if (!last) return;
  if (last.id !== trip.id) await openTrip(last.id);
  await save(last.runs, last.revision);
  undoable.pop();
}

const placeInList = () => fleet.trips.findIndex(({id}) => id === trip?.id);

async function openUnfinished() {
  const after = placeInList() + 1;
  const next = [...fleet.trips.slice(after), ...fleet.trips.slice(0, after)].find(({state}) => state !== "done");
  if (next) return openTrip(next.id);
  if (!trip) await openTrip(fleet.trips[0].id);
  warn(TEXT.allDone);
}

function step(way) {
  const neighbour = fleet.trips[placeInList() + way];
  return neighbour && openTrip(neighbour.id);
}

/** Labelling goes on meanwhile. The open trip keeps its guess, so that Accept saves what the person looked at. */
async function retrain() {
  button("retrain").disabled = true;
  byId("training").textContent = TEXT.training;
  await turn;
  await ask("/training", {open: trip.id}).catch(report);
  button("retrain").disabled = false;
  inTurn(async () => showFleet(await ask("/fleet")));
}

function choosePen(name) {
  pen = PENS[name];
  document.body.style.setProperty("--pen", COLOURS[pen]);
  for (const other in PENS) button(other).setAttribute("aria-pressed", other === name);
}

const ACTIONS = {
  accept: () => onThisTrip(async () => {
    if (await change(0, trip.time.length - 1, (ping) => shownAt(trip, ping))) await openUnfinished();
  }),
  next: () => inTurn(() => step(1)),
  previous: () => inTurn(() => step(-1)),
  undo: () => inTurn(undo),
  retrain: () => button("retrain").disabled || retrain(),
  ...Object.fromEntries(Object.keys(PENS).map((name) => [name, () => choosePen(name)])),
  zoomIn: () => timeline.zoom(0.5),
  zoomOut: () => timeline.zoom(2),
  wholeTrip: () => timeline.home(),
  cancel: () => timeline.cancelDrag(),
};

timeline.onMark = (first, last) => {
  const label = pen;
  onThisTrip(() => change(first, last, () => label));
};
timeline.onBrush = (first, last) => track.trace(first, last);
timeline.onZoom = (first, last) => track.follow(first, last);
timeline.onPoint = track.onPoint = (ping) => {
  timeline.point(ping);
  track.point(ping);
};

for (const control of document.querySelectorAll("[data-action]")) {
  control.addEventListener("click", (event) => {
    const isSecondAccept = event.detail > 1 && control === button("accept");  // a double click would accept the next trip
    if (!isSecondAccept) ACTIONS[control.dataset.action]();
  });
}
// A clicked button does not keep the focus, so that Enter still accepts.
document.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key.toLowerCase()];
  const isBrowsers = event.altKey || ((event.ctrlKey || event.metaKey) && action !== "undo");
  if (!trip || !action || isBrowsers || (action === "accept" && event.target.closest("button"))) return;
  event.preventDefault();
  if (!event.repeat) ACTIONS[action]();
});
addEventListener("beforeunload", (event) => byId("saved").textContent === TEXT.saving && event.preventDefault());

choosePen("fishing");
inTurn(async () => {
  [fleet] = await Promise.all([ask("/fleet"), track.map.show(), timeline.show()]);
  await openUnfinished();
});
