// The page's actions, which join its other parts.

const view = new TrackView(
  document.querySelector(".map"), document.querySelector(".timeline"), STYLES,
);
const saver = new Saver();
const marker = new Marker(view, saver.unsavedMarks);
const turns = new Turns(showError);
let fleet = null;
let trip = null;  // the open one, to which all unsaved marks belong

function showError(error) {
  if (error instanceof Halted) return;
  if (!(error instanceof Refusal)) console.error(error);
  showNotice(error.message);
}

/** Every action that saves or leaves the trip goes through here. */
function unlessHalted(action) {
  return turns.take(() => (saver.isHalted ? saver.remind() : action()));
}

function showFleet(latest) {
  fleet = latest;
  listTrips(fleet, trip?.id, (id) => unlessHalted(() => openTrip(id)));
  const isTraining = actionButton("retrain").disabled;
  if (!isTraining) showTraining(fleet);
}

async function openTrip(id) {
  let fetched;
  do {  // a mark can still be drawn on this trip while the next is on its way
    await saver.saveMarks(trip);
    fetched = await ask(`/trips/${id}`);
  } while (saver.hasUnsavedWork);
  trip = fetched;
  showHeading(trip);
  showNotice(trip.isUnjudged ? TEXT.unlike : "");
  marker.cursor = 0;
  view.open(trip, (ping) => kindAt(trip, ping));
  showFleet(trip.fleet);
}

const placeInList = () => fleet.trips.findIndex(({id}) => id === trip?.id);

async function openNeighbour(direction) {
  const neighbour = fleet.trips[placeInList() + direction];
  if (neighbour) await openTrip(neighbour.id);
}

async function openUnfinished() {
  const after = placeInList() + 1;
  const fromHereRound = [...fleet.trips.slice(after), ...fleet.trips.slice(0, after)];
  const unfinished = fromHereRound.find(({state}) => state !== "done");
  if (unfinished) {
    await openTrip(unfinished.id);
    return;
  }
  if (!trip) await openTrip(fleet.trips[0].id);
  showNotice(TEXT.allDone);
}

function mark(made) {
  saver.keep(made);
  if (saver.isHalted) saveAgain();
  else unlessHalted(() => saver.saveMarks(trip, made));
}

function saveAgain() {
  if (!saver.isHalted) return;
  turns.take(() => {
    saver.resume();
    return saver.saveMarks(trip);
  });
}

function accept() {
  if (marker.isMarking) {  // Enter must not save the guess that is being corrected
    marker.drop();
    return;
  }
  const seenGuess = trip.guess;
  unlessHalted(async () => {
    if (trip.guess !== seenGuess) return;  // another trip or guess, which nobody has looked at
    await saver.relabel(trip, findRuns(0, trip.time.length - 1, (ping) => shownAt(trip, ping)));
    await openUnfinished();
  });
}

async function reverse(from, to) {
  const edit = from.at(-1);
  if (!edit) return;
  if (edit.id !== trip.id) await openTrip(edit.id);
  const wasOvertaken = from.at(-1) !== edit;  // by a mark drawn while that trip was on its way
  if (!wasOvertaken) await saver.reverse(trip, from, to);
}

function cancel() {
  if (marker.isMarking) view.timeline.cancelDrag();
  else if (saver.isHalted) saver.discardMarks();
}

/** Labelling goes on meanwhile. */
async function retrain() {
  const button = actionButton("retrain");
  if (button.disabled) return;
  button.disabled = true;
  byId("training").textContent = TEXT.training;
  await turns.latest;
  const isTrained = await ask("/training", {open: trip.id}).catch(showError);
  await turns.take(async () => {
    button.disabled = false;
    showTraining(fleet);
    if (isTrained) await renewGuess();
  });
}

/** A trip that has been marked keeps its guess, since the person has checked the rest of it. */
async function renewGuess() {
  const renewed = await ask(`/trips/${trip.id}`);
  showFleet(renewed.fleet);
  const isUntouched = !saver.hasUnsavedWork && trip.labels.every((label) => label === UNLABELLED);
  const differs = renewed.guess.some((guess, ping) => guess !== trip.guess[ping]);
  if (!isUntouched) return;
  const notices = [differs && TEXT.renewed, renewed.isUnjudged && TEXT.unlike];
  showNotice(notices.filter(Boolean).join(" "));
  if (!differs) return;
  trip.guess = renewed.guess;
  view.repaint();
}

const ACTIONS = {
  accept,
  next: () => unlessHalted(() => openNeighbour(1)),
  previous: () => unlessHalted(() => openNeighbour(-1)),
  undo: () => unlessHalted(() => reverse(saver.undoable, saver.redoable)),
  redo: () => unlessHalted(() => reverse(saver.redoable, saver.undoable)),
  retrain,
  saveAgain,
  cancel,
  fishing: () => marker.choosePen("fishing"),
  notFishing: () => marker.choosePen("notFishing"),
  erase: () => marker.choosePen("erase"),
  startOrEndMark: () => marker.startOrEnd(),
  cursorBack: () => marker.step(-1),
  cursorOn: () => marker.step(1),
  edgeBack: () => marker.jump(-1),
  edgeOn: () => marker.jump(1),
  panBack: () => view.timeline.pan(-1),
  panOn: () => view.timeline.pan(1),
  zoomIn: () => view.timeline.zoom(0.5),
  zoomOut: () => view.timeline.zoom(2),
  wholeTrip: () => view.timeline.home(),
};

view.timeline.ownsWheel = true;
view.map.base.ownsWheel = true;
marker.onMark = mark;
marker.choosePen("fishing");
saver.onMarksChange = () => marker.redraw();
saver.onSaved = (latest) => {
  view.repaint();
  showFleet(latest);
};
listenToControls((action) => trip && ACTIONS[action]());
addEventListener("beforeunload", (event) => saver.hasUnsavedWork && event.preventDefault());

turns.take(async () => {
  [fleet] = await Promise.all([ask("/fleet"), view.show()]);
  await openUnfinished();
});
