// Rows that a form repeats, and where the keyboard goes.

/** @param {Element} list */
function addRow(list) {
  const row = /** @type {Element} */ (list.lastElementChild?.cloneNode(true));
  for (const input of row.querySelectorAll("input")) {
    input.value = "";
    input.removeAttribute("aria-invalid");
  }
  list.append(row);
  row.querySelector("input")?.focus();
}

/** @param {Element} row */
function removeRow(row) {
  const list = row.parentElement;
  row.remove();
  list?.querySelector("input")?.focus();
  list?.dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  const list = target.dataset.addRow && document.getElementById(target.dataset.addRow);
  if (list) addRow(list);
  const row = target.matches("[data-remove-row]") && target.closest(".repeated");
  if (row) removeRow(row);
});

// Enter in a field of a form with several actions means the button beside it.
document.addEventListener("keypress", (event) => {
  const { target } = event;
  if (event.key !== "Enter" || !(target instanceof HTMLInputElement) || !target.dataset.enter) return;
  event.preventDefault();
  document.getElementById(target.dataset.enter)?.click();
});

// A field stops being marked as wrong once it is edited.
document.addEventListener("input", ({ target }) => {
  if (!(target instanceof Element)) return;
  for (const field of document.getElementsByName(target.getAttribute("name") ?? "")) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-description");
  }
});

// A popover lets Tab wander into the page behind it, which a dialog should not.
document.addEventListener("keydown", (event) => {
  const dialog = event.key === "Tab" && document.querySelector(".dialog:popover-open");
  if (!dialog) return;
  const stops = [...dialog.querySelectorAll(":is(a[href], button, input, select, textarea, summary):not(:disabled)")].filter((stop) => stop.checkVisibility());
  if (event.shiftKey) stops.reverse();
  if (dialog.contains(document.activeElement) && document.activeElement !== stops.at(-1)) return;
  event.preventDefault();
  /** @type {HTMLElement | undefined} */ (stops[0])?.focus();
});

// A page opens at what is wrong, or else at a question that would be missed far down a form.
const urgent = document.querySelector('[aria-invalid="true"]') ?? document.querySelector('#new-run .queue-mapping select:has([value=""]:checked)');
/** @type {HTMLElement | null} */ (urgent)?.focus();
