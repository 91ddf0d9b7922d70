// From buttons and keys to the names of actions.

const KEYS = {
  "enter": "accept",
  "arrowright": "next",
  "arrowleft": "previous",
  "z": "undo",
  "ctrl z": "undo",
  "y": "redo",
  "ctrl y": "redo",
  "shift z": "redo",
  "ctrl shift z": "redo",
  "r": "retrain",
  "s": "saveAgain",
  "escape": "cancel",
  "f": "fishing",
  "n": "notFishing",
  "x": "erase",
  " ": "startOrEndMark",
  "a": "cursorBack",
  "d": "cursorOn",
  "shift a": "edgeBack",
  "shift d": "edgeOn",
  "shift arrowleft": "panBack",
  "shift arrowright": "panOn",
  "+": "zoomIn",
  "=": "zoomIn",
  "-": "zoomOut",
  "0": "wholeTrip",
};
const REPEATING_ACTIONS = ["cursorBack", "cursorOn", "panBack", "panOn"];
const KEYS_THAT_PRESS_BUTTONS = ["Enter", " "];
const INPUT_METHOD_KEY_CODE = 229;

const actionButton = (action) => document.querySelector(`[data-action=${action}]`);

/** `act(name)` is called for each action that the person asks for. */
function listenToControls(act) {
  for (const button of document.querySelectorAll("[data-action]")) {
    const {action} = button.dataset;
    button.addEventListener("click", (event) => {
      // The second half of a double click would accept the next trip unseen.
      const isSecondAccept = action === "accept" && event.detail > 1;
      if (!isSecondAccept) act(action);
    });
  }
  // A clicked button does not keep the focus, so that Enter still accepts.
  document.addEventListener("mousedown", (event) => {
    if (event.target.closest("button")) event.preventDefault();
  });
  document.addEventListener("keydown", (event) => {
    const action = actionOfKey(event);
    if (!action) return;
    event.preventDefault();
    if (!event.repeat || REPEATING_ACTIONS.includes(action)) act(action);
  });
}

function actionOfKey(event) {
  // With Chinese input, letters spell a word and Enter confirms it. Some browsers end the
  // composition before that Enter, which then has only its code to show for it.
  const isForInputMethod = event.isComposing || event.keyCode === INPUT_METHOD_KEY_CODE;
  const isForButton = KEYS_THAT_PRESS_BUTTONS.includes(event.key)
    && document.activeElement.matches("button");
  const isForHelp = event.key === "Escape" && byId("help").matches(":popover-open");
  if (isForInputMethod || isForButton || isForHelp || event.altKey) return undefined;

  const ctrl = event.ctrlKey || event.metaKey ? "ctrl " : "";
  const key = event.key.toLowerCase();
  // Some keyboards need Shift for + or 0, so a key with no use for it goes without.
  const shifted = event.shiftKey ? KEYS[`${ctrl}shift ${key}`] : undefined;
  return shifted ?? KEYS[`${ctrl}${key}`];
}
