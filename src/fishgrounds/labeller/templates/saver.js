// Saving, undoing and redoing. A label is shown only once the server has it on disk.
//
// When a save fails, the saver halts. The marks that were not saved are kept, and nothing else
// may happen until the person has saved them again or discarded them.

/** A save failed, and the saver has already said so. */
class Halted extends Error {}

/** An edit is {id, runs, revision}: runs of labels for a trip, on top of that revision of it. */
class Saver {
  constructor() {
    this.onSaved = () => {};  // given the fleet, whenever the trip's labels may have changed
    this.onMarksChange = () => {};
    this.unsavedMarks = [];
    this.undoable = [];
    this.redoable = [];
    this.isHalted = false;
    this.isSending = false;
  }

  get hasUnsavedWork() { return this.isSending || this.unsavedMarks.length > 0; }

  /** Hold a mark on the open trip, until `saveMarks` has saved it. */
  keep(mark) {
    this.unsavedMarks.push(mark);
    this.#showState();
  }

  /** Save the marks in the order they were made, as far as `lastMark`. */
  async saveMarks(trip, lastMark = this.unsavedMarks.at(-1)) {
    while (this.unsavedMarks.includes(lastMark)) {
      const {first, last, pen} = this.unsavedMarks[0];
      await this.relabel(trip, [{first, last, value: pen.label}]);
      this.unsavedMarks.shift();
      this.#showState();
    }
  }

  async relabel(trip, runs) {
    const opposite = await this.#apply(trip, {runs, revision: trip.revision});
    this.undoable.push(opposite);
    this.redoable.length = 0;
    this.#showState();
  }

  /** Apply the last edit of one list, which must be for this trip, and add its opposite to the
   * other list. That is an undo or a redo. */
  async reverse(trip, from, to) {
    const edit = from.at(-1);
    try {
      to.push(await this.#apply(trip, edit));
    } finally {
      // Once the labels differ, by this edit or by somebody else's, it can never apply again.
      if (trip.revision !== edit.revision || !this.isHalted) from.pop();
      this.#showState();
    }
  }

  resume() {
    this.isHalted = false;
    this.#showState();
  }

  discardMarks() {
    this.unsavedMarks.length = 0;
    this.resume();
  }

  /** Draw the eye to the reason why an action does nothing. */
  remind() {
    const shake = {translate: ["0", "-6px", "6px", "0"]};
    byId("message").animate(shake, {duration: 200, iterations: 2});
  }

  /** Gives the edit that would take this one back. */
  async #apply(trip, {runs, revision}) {
    const replaced = findRuns(runs[0].first, runs.at(-1).last, (ping) => trip.labels[ping]);
    const answer = await this.#send(trip.id, runs, revision);
    trip.labels = answer.labels;
    trip.revision = answer.revision;
    this.onSaved(answer.fleet);
    if (answer.conflict) this.#halt(answer.conflict);
    byId("saved").textContent = fill(TEXT.saved, answer.fleet);
    return {id: trip.id, runs: replaced, revision: trip.revision};
  }

  async #send(id, runs, revision) {
    this.isSending = true;
    byId("saved").textContent = TEXT.saving;
    const asArrays = runs.map(({first, last, value}) => [first, last, value]);
    try {
      return await ask(`/trips/${id}/labels`, {runs: asArrays, revision});
    } catch (error) {
      return this.#halt(error.message);
    } finally {
      this.isSending = false;
    }
  }

  #halt(reason) {
    this.isHalted = true;
    byId("reason").textContent = reason;
    byId("saved").textContent = "";
    this.#showState();
    throw new Halted(reason);
  }

  #showState() {
    const hasMarks = this.unsavedMarks.length > 0;
    byId("message").hidden = !this.isHalted;
    byId("message").classList.toggle("has-marks", hasMarks);
    actionButton("undo").disabled = !this.undoable.length;
    actionButton("redo").disabled = !this.redoable.length;
    this.onMarksChange();
  }
}
