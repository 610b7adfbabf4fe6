// A button's work often puts the next row under the pointer, which a double click would then hit.

const MILLISECONDS = 500;
const PIXELS = 12;

export function ignoreDoubleClicks() {
  let last;
  // Whoever has typed since the last click means the next one.
  addEventListener("input", () => { last = undefined; }, { capture: true });
  addEventListener("click", (event) => {
    // A key press makes a click too, with a count of 0.
    if (!event.detail) return;
    const click = { at: Date.now(), x: event.clientX, y: event.clientY };
    const isNear = last && Math.hypot(click.x - last.x, click.y - last.y) < PIXELS;
    // The count follows the system's setting, but starts again at each tap on some screens.
    if (isNear && (event.detail > 1 || click.at - last.at < MILLISECONDS)) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      last = event.target.closest("button:not(.repeatable)") && click;
    }
  }, { capture: true });
}
