// The list of trips, and what training found.

const byId = (id) => document.getElementById(id);
const percent = (share, signDisplay = "auto") => share.toLocaleString("en", {style: "percent", minimumFractionDigits: 1, signDisplay});

function listTrips(fleet, current, open) {
  byId("progress").textContent = fill(TEXT.progress, fleet);
  byId("trips").replaceChildren(...fleet.trips.map((trip) => {
    const when = `${showTime(trip.start).slice(5, 10)} · ${fill(TEXT.hours, {hours: Math.ceil(trip.hours)})}`;
    const row = element("button", trip.state, element("span", "", trip.vessel), element("small", "", when));
    row.title = `${trip.vessel} ${showTime(trip.start)}`;
    row.setAttribute("aria-current", trip.id === current);
    row.addEventListener("click", () => open(trip.id));
    return row;
  }));
  byId("trips").querySelector("[aria-current=true]")?.scrollIntoView({block: "nearest"});
}

function showTraining({training, hours}) {
  const line = (label, value) => element("div", "", label, element("b", "", value));
  const since = (earlier) => (earlier ? percent(hours.now / earlier - 1, "always") : `+${showNumber(hours.now)}`);
  const effort = line(TEXT.effort, showNumber(hours.now));
  if (!training) return byId("training").replaceChildren(effort, TEXT.untrained);
  const {accuracy, hoursError} = training;
  byId("training").replaceChildren(
    accuracy === null ? TEXT.unscored : line(TEXT.accuracy, percent(accuracy)),
    hoursError === null ? "" : line(TEXT.hoursError, percent(hoursError, "always")),
    effort,
    hours.before === hours.first ? "" : line(TEXT.before, since(hours.before)),
    line(TEXT.first, since(hours.first)),
  );
}
