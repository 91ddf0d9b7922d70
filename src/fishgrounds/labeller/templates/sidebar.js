// The list of trips, and what training found.

/** `open(id)` is called for a trip that is clicked. */
function listTrips(fleet, openId, open) {
  const list = byId("trips");
  byId("progress").textContent = fill(TEXT.progress, fleet);
  list.replaceChildren(...fleet.trips.map((trip) => tripButton(trip, trip.id === openId, open)));

  // Only the list scrolls. `scrollIntoView` would also move a narrow page off the timeline.
  const current = list.querySelector("[aria-current=true]");
  if (!current) return;
  const leastScroll = current.offsetTop + current.offsetHeight - list.clientHeight;
  list.scrollTop = clamp(list.scrollTop, leastScroll, current.offsetTop);
}

function tripButton(trip, isOpen, open) {
  const length = fill(TEXT.hours, {hours: Math.ceil(trip.hours)});
  const vessel = element("span", "", trip.vessel);
  const when = element("small", "", `${showMonthAndDay(trip.start)} · ${length}`);
  const button = element("button", trip.state, vessel, when);
  button.title = `${trip.vessel} ${showTime(trip.start)}`;
  button.setAttribute("aria-current", isOpen);
  button.addEventListener("click", () => open(trip.id));
  return button;
}

function showTraining({training, hours}) {
  const effort = figureLine(TEXT.effort, showNumber(hours.now));
  if (!training) {
    byId("training").replaceChildren(effort, TEXT.untrained);
    return;
  }
  const {accuracy, hoursError, isCurrent} = training;
  const lines = [];
  if (accuracy === null) lines.push(TEXT.unscored);
  else lines.push(figureLine(TEXT.accuracy, showPercent(accuracy)));
  if (hoursError !== null) lines.push(figureLine(TEXT.hoursError, showSignedPercent(hoursError)));
  lines.push(effort);
  if (hours.before !== hours.first) {
    lines.push(figureLine(TEXT.before, showChange(hours.before, hours.now)));
  }
  lines.push(figureLine(TEXT.first, showChange(hours.first, hours.now)));
  if (!isCurrent) lines.push(TEXT.outdated);
  byId("training").replaceChildren(...lines);
}

const figureLine = (label, value) => element("div", "", label, element("b", "", value));

function showPercent(share, signDisplay = "auto") {
  return share.toLocaleString("en", {style: "percent", minimumFractionDigits: 1, signDisplay});
}

const showSignedPercent = (share) => showPercent(share, "always");

/** In percent, or in hours if there were none before. */
function showChange(before, now) {
  return before ? showSignedPercent(now / before - 1) : `+${showNumber(now)}`;
}
